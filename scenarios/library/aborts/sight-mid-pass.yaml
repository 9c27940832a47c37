name: sight-mid-pass
description: A convoy gathers speed during a pass, which would now end on road that the ego cannot see.
duration: 14
road: {length: 2000, oncoming_lanes: 1, sight_distance: 560}
ego: {s: 20, speed: 45 km/h}
vehicles:
  - {name: truck, kind: truck, s: 50, speed: 45 km/h, driver: scripted}
  - {name: first truck, kind: truck, s: 72, speed: 45 km/h, driver: scripted}
events:
  - {name: gathers, when: {ego_changes_lane: true, delay: 2.3}, actor: truck, speed: {to: 70 km/h, rate: 1.4}}
  - {when: {after: gathers}, actor: first truck, speed: {to: 70 km/h, rate: 1.4}}
expect: {collisions: 0, overtakes: 0, states: [overtake.pass, overtake.abort, cruise]}
