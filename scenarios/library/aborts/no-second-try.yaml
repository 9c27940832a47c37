name: no-second-try
description: Having just aborted, the ego settles behind the leader before it thinks of passing again.
duration: 4.4
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: teaser, s: 50, speed: 60 km/h, driver: scripted}
events:
  - {name: spurts, when: {ego_changes_lane: true}, actor: teaser, speed: {to: 70 km/h, rate: 4}}
expect: {collisions: 0, states: [overtake.abort, follow], never: [overtake.abort -> cruise -> follow -> overtake.prepare]}
