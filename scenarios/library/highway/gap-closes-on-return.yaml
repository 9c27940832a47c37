name: gap-closes-on-return
description: A car from the first lane takes the gap that the ego is returning to, and the ego stays out.
duration: 22
road: {length: 3000, lanes: 3, speed_limit: 110 km/h}
ego: {lane: 2, s: 100, speed: 110 km/h}
vehicles:
  - {name: truck, kind: truck, lane: 2, s: 180, speed: 80 km/h, driver: scripted}
  - {name: rival, s: 100, speed: 110 km/h, driver: scripted}
events:
  - {when: {time: 12.75}, actor: rival, change_lane: {to: 2, duration: 4}}
expect: {collisions: 0, min_clearance: {min: 0.5}, states: [overtake.return, overtake.pass]}
