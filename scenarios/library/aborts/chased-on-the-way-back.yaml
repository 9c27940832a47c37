name: chased-on-the-way-back
description: A motorcycle that has followed the ego out races at it just as it moves back in.
duration: 14
road: {length: 2000, oncoming_lanes: 1, speed_limit: 80 km/h}
ego: {s: 200, speed: 55 km/h}
vehicles:
  - {name: truck, kind: truck, s: 240, speed: 50 km/h, driver: scripted}
  - {name: motorcycle, kind: motorcycle, s: 185, speed: 55 km/h, driver: scripted}
events:
  - {name: pulls out, when: {ego_changes_lane: true, delay: 1.5}, actor: motorcycle, change_lane: {to: 1, oncoming: true, duration: 2}}
  - {when: {after: pulls out}, actor: motorcycle, speed: {to: 80 km/h, rate: 1}}
  - {when: {ego_changes_lane: true, delay: 6.5}, actor: motorcycle, speed: {to: 140 km/h, rate: 7}}
expect: {collisions: 0, overtakes: 1, states: [overtake.return -> emergency]}
