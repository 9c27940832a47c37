name: sight-at-pull-out
description: A convoy gathers speed as the ego pulls out, and the pass would now need more sight than there is.
duration: 8
road: {length: 2000, oncoming_lanes: 1, sight_distance: 580}
ego: {s: 20, speed: 45 km/h}
vehicles:
  - {name: truck, kind: truck, s: 50, speed: 45 km/h, driver: scripted}
  - {name: first truck, kind: truck, s: 72, speed: 45 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true}, actor: truck, speed: {to: 65 km/h, rate: 0.9}}
  - {when: {ego_changes_lane: true}, actor: first truck, speed: {to: 65 km/h, rate: 0.9}}
expect: {collisions: 0, aborted_overtakes: 1, states: [overtake.pull_out, overtake.abort, cruise], never: [overtake.pass]}
