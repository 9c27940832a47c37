name: dives-back-in
description: A motorcycle races up in mid-pass, and the ego swerves in close behind the truck.
duration: 14
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 200, speed: 65 km/h}
vehicles:
  - {name: truck, kind: truck, s: 254.1, speed: 14.5, driver: scripted}
  - {name: motorcycle, kind: motorcycle, s: 123, speed: 24.2, driver: scripted}
events:
  - {name: pulls out, when: {ego_changes_lane: true, delay: 2.5}, actor: motorcycle, change_lane: {to: 1, oncoming: true, duration: 2}}
  - {when: {after: pulls out}, actor: motorcycle, speed: {to: 140 km/h, rate: 5.6}}
expect: {collisions: 0, aborted_overtakes: 1, states: [overtake.pass -> emergency]}
