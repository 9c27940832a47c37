name: no-passing-zone
description: The ego waits for the solid line to end before it passes.
duration: 50
road: {length: 2000, oncoming_lanes: 1, no_passing: [[0, 400]]}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: truck, kind: truck, s: 70, speed: 50 km/h}
expect: {collisions: 0, overtakes: 1, solid_lines_crossed: 0, aborted_overtakes: 0}
