name: solid-line-at-pull-out
description: The truck gathers speed as the ego pulls out, and the pass would now run into a solid line.
duration: 20
road: {length: 2000, oncoming_lanes: 1, no_passing: [[260, 2000]]}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: truck, kind: truck, s: 50, speed: 50 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true}, actor: truck, speed: {to: 72 km/h, rate: 1}}
expect: {collisions: 0, solid_lines_crossed: 0, states: [overtake.pull_out, overtake.abort], never: [overtake.pass]}
