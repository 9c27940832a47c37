name: boxed-in
description: One metre behind a parked car there is no room to steer, and the ego stays where it is.
duration: 10
road: {length: 500, oncoming_lanes: 1}
ego: {s: 20, speed: 0}
vehicles:
  - {name: parked car, kind: parked, s: 25.5}
expect: {collisions: 0, distance: 0, never: [overtake.pull_out]}
