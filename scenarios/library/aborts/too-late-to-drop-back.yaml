name: too-late-to-drop-back
description: A motorcycle races up when the ego is too far on to abort, so it finishes at full throttle and swerves in.
duration: 14
road: {length: 2000, oncoming_lanes: 1, speed_limit: 80 km/h}
ego: {s: 200, speed: 55 km/h}
vehicles:
  - {name: truck, kind: truck, s: 240, speed: 50 km/h, driver: scripted}
  - {name: motorcycle, kind: motorcycle, s: 170, speed: 65 km/h, driver: scripted}
events:
  - {name: pulls out, when: {ego_changes_lane: true, delay: 3.5}, actor: motorcycle, change_lane: {to: 1, oncoming: true, duration: 2}}
  - {when: {after: pulls out}, actor: motorcycle, speed: {to: 140 km/h, rate: 5}}
expect: {collisions: 0, overtakes: 1, states: [overtake.pass -> emergency]}
