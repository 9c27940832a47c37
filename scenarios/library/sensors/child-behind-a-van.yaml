name: child-behind-a-van
description: A child runs out from behind a parked van. With realistic sensors the ego has already slowed for it.
duration: 25
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: van, kind: van, s: 120, offset: -2.7, driver: scripted}
pedestrians:
  - {name: child, s: 123.6, d: -4.8}
events:
  - {when: {ego_within: 22}, actor: child, walk: {to_d: 5, speed: 2}}
expect: {collisions: 0, final_speed: {min: 10}}
