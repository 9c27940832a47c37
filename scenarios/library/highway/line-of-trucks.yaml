name: line-of-trucks
description: The ego stays out past a long line of trucks, and does not weave in between them.
duration: 75
road: {length: 4000, lanes: 2, speed_limit: 110 km/h}
ego: {s: 20, speed: 110 km/h}
vehicles:
  - {name: truck 1, kind: truck, s: 120, speed: 80 km/h, driver: scripted}
  - {name: truck 2, kind: truck, s: 240, speed: 80 km/h, driver: scripted}
  - {name: truck 3, kind: truck, s: 360, speed: 80 km/h, driver: scripted}
  - {name: truck 4, kind: truck, s: 480, speed: 80 km/h, driver: scripted}
expect: {collisions: 0, overtakes: 4, lane_changes: 2, states: [overtake.pass, cruise, overtake.return, cruise]}
