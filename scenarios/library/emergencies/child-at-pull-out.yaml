name: child-at-pull-out
description: A child runs into the oncoming lane as the ego pulls out round a parked van.
duration: 25
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: van, kind: parked, s: 130, length: 5.5, width: 2}
pedestrians:
  - {name: child, s: 82, d: 4.2}
events:
  - {when: {ego_within: 26}, actor: child, walk: {to_d: -5, speed: 3}}
expect: {collisions: 0, obstacles_passed: 1, states: [overtake.pull_out -> emergency]}
