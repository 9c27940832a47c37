name: oncoming-at-pull-out
description: An oncoming car speeds up just as the ego pulls out, and the ego steers straight back.
duration: 9
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: truck, kind: truck, s: 55, speed: 60 km/h, driver: scripted}
  - {name: car, oncoming: true, s: 540, speed: 50 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true}, actor: car, speed: {to: 130 km/h, rate: 4}}
expect: {collisions: 0, states: [overtake.pull_out, overtake.abort, cruise], never: [overtake.pass]}
