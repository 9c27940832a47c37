name: crossing-while-waiting
description: Somebody crosses ahead while the ego waits to pass a parked car.
duration: 30
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 30 km/h}
vehicles:
  - {name: parked car, kind: parked, s: 75}
  - {name: car, oncoming: true, s: 110, speed: 40 km/h}
pedestrians:
  - {name: walker, s: 68, d: -4.5}
events:
  - {when: {time: 2}, actor: walker, walk: {to_d: 5, speed: 1.4}}
expect: {collisions: 0, obstacles_passed: 1, states: [overtake.prepare, yield, overtake.pull_out]}
