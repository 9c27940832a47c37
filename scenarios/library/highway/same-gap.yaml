name: same-gap
description: A car from the third lane goes for the gap that the ego is entering, and the ego gives it up.
duration: 12
road: {length: 2000, lanes: 3, speed_limit: 110 km/h}
ego: {s: 50, speed: 80 km/h}
vehicles:
  - {name: truck, kind: truck, s: 95, speed: 80 km/h, driver: scripted}
  - {name: rival, lane: 3, s: 51, speed: 84 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true}, actor: rival, change_lane: {to: 2, duration: 4}}
expect: {collisions: 0, min_clearance: {min: 0.5}, states: [overtake.pull_out, overtake.abort, cruise]}
