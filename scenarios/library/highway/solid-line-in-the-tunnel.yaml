name: solid-line-in-the-tunnel
description: A solid line begins during a pass, and the ego stays in the outer lane until it ends.
duration: 36
road: {length: 3000, lanes: 2, speed_limit: 110 km/h, no_passing: [[300, 800]]}
ego: {s: 20, speed: 110 km/h}
vehicles:
  - {name: truck, kind: truck, s: 110, speed: 80 km/h, driver: scripted}
expect: {collisions: 0, overtakes: 1, solid_lines_crossed: 0}
