name: single-lane-roadworks
description: With no lane to pass in, the ego does not indicate behind a standing machine.
duration: 20
road: {length: 600, speed_limit: 30 km/h}
ego: {s: 20, speed: 30 km/h}
vehicles:
  - {name: digger, kind: obstacle, s: 90, length: 6, width: 2.4}
expect: {collisions: 0, final_speed: 0, never: [overtake]}
