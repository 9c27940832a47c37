name: child-on-return
description: A child runs out beyond a parked van, just as the ego is steering back in.
duration: 22
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: van, kind: parked, s: 130, length: 5.5, width: 2}
pedestrians:
  - {name: child, s: 174, d: -4.2}
events:
  - {when: {ego_within: 24}, actor: child, walk: {to_d: 5, speed: 3}}
expect: {collisions: 0, states: [overtake.return -> emergency, cruise]}
