name: past-the-point-of-return
description: An oncoming car speeds up when the ego is nearly past, so finishing is the quicker way out.
duration: 20
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: truck, kind: truck, s: 50, speed: 50 km/h, driver: scripted}
  - {name: car, oncoming: true, s: 480, speed: 55 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true, delay: 4.5}, actor: car, speed: {to: 110 km/h, rate: 6}}
expect: {collisions: 0, overtakes: 1, never: [overtake.abort]}
