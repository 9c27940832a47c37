name: child-during-an-abort
description: A child runs out just as the ego is steering back from an aborted pass.
duration: 8
road: {length: 1000, oncoming_lanes: 1, speed_limit: 60 km/h}
ego: {s: 20, speed: 35 km/h}
vehicles:
  - {name: racer, s: 42, speed: 35 km/h, driver: scripted}
pedestrians:
  - {name: child, s: 68, d: -4.2}
events:
  - {when: {ego_changes_lane: true}, actor: racer, speed: {to: 90 km/h, rate: 6}}
  - {when: {ego_within: 20}, actor: child, walk: {to_d: 5, speed: 3}}
expect: {collisions: 0, emergencies: 1, states: [overtake.abort -> emergency]}
