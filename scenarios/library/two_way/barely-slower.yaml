name: barely-slower
description: The leader is only a little slower than the limit, which is not worth a pass.
duration: 25
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 87 km/h}
vehicles:
  - {name: car, s: 70, speed: 87 km/h}
expect: {collisions: 0, states: [follow], never: [overtake]}
