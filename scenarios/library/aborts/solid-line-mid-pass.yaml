name: solid-line-mid-pass
description: The truck gathers speed during a pass, which could no longer end before a solid line.
duration: 22
road: {length: 2000, oncoming_lanes: 1, no_passing: [[260, 2000]]}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: truck, kind: truck, s: 50, speed: 50 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true, delay: 1.6}, actor: truck, speed: {to: 76 km/h, rate: 0.8}}
expect: {collisions: 0, solid_lines_crossed: 0, states: [overtake.pass, overtake.abort]}
