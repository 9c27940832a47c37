name: late-braker-behind
description: A car closes fast from behind. The ego starts no lane change while it might be hit in the middle of one.
duration: 1.5
road: {length: 2000, lanes: 2, speed_limit: 110 km/h}
ego: {s: 100, speed: 80 km/h}
vehicles:
  - {name: truck, kind: truck, s: 150, speed: 80 km/h, driver: scripted}
  - {name: late braker, s: 62, speed: 125 km/h, driver: scripted}
expect: {collisions: 0, states: [overtake.prepare], never: [overtake.pull_out]}
