name: child-mid-pass
description: A child runs out ahead while the ego is in the oncoming lane. It stops, and then gets back to its side.
duration: 28
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: van, kind: parked, s: 130, length: 5.5, width: 2}
pedestrians:
  - {name: child, s: 138, d: 4.2}
events:
  - {when: {ego_within: 24}, actor: child, walk: {to_d: -5, speed: 3}}
expect: {collisions: 0, obstacles_passed: 1, states: [overtake.pass -> emergency, overtake.abort, cruise]}
