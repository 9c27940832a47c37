name: loiterer
description: Somebody only stands at a crosswalk. The ego waits a while, and then drives on.
duration: 35
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h, crosswalks: [120]}
ego: {s: 20, speed: 50 km/h}
pedestrians:
  - {name: loiterer, s: 120, d: -4.5}
expect: {collisions: 0, min_speed: 0, distance: {min: 180}, states: [yield, cruise]}
