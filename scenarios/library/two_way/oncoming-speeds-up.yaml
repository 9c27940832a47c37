name: oncoming-speeds-up
description: An oncoming car accelerates hard during the pass, and the ego aborts with time to spare.
duration: 20
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: truck, kind: truck, s: 55, speed: 60 km/h, driver: scripted}
  - {name: car, oncoming: true, s: 560, speed: 50 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true, delay: 2}, actor: car, speed: {to: 130 km/h, rate: 5}}
expect: {collisions: 0, min_ttc: {min: 1.5}, states: [overtake.pass -> overtake.abort, cruise]}
