name: chased-mid-pass
description: A motorcycle comes up fast behind during a pass, and the ego gets out of its way.
duration: 14
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 200, speed: 65 km/h}
vehicles:
  - {name: truck, kind: truck, s: 240, speed: 65 km/h, driver: scripted}
  - {name: motorcycle, kind: motorcycle, s: 70, speed: 80 km/h, driver: scripted}
events:
  - {name: pulls out, when: {ego_changes_lane: true, delay: 2.1}, actor: motorcycle, change_lane: {to: 1, oncoming: true, duration: 2}}
  - {when: {after: pulls out}, actor: motorcycle, speed: {to: 140 km/h, rate: 5}}
expect: {collisions: 0, states: [overtake.pass -> overtake.abort, cruise]}
