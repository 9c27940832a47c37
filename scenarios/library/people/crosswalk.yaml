name: crosswalk
description: A pedestrian waits at a crosswalk, and the ego lets them over.
duration: 35
parameters:
  speed: 50 km/h
road: {length: 800, oncoming_lanes: 1, speed_limit: $speed, crosswalks: [150]}
ego: {s: 20, speed: $speed}
pedestrians:
  - {name: walker, s: 144, d: -4.6, goal: {s: 155, d: 5}, speed: 1.1}
expect: {collisions: 0, min_speed: {max: 5}, final_speed: {min: 8}, states: [yield, cruise], never: [emergency]}
