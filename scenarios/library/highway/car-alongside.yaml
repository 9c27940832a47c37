name: car-alongside
description: A car just ahead in the passing lane is drawing away, and the ego waits for room behind it.
duration: 30
road: {length: 3000, lanes: 2, speed_limit: 110 km/h}
ego: {s: 50, speed: 70 km/h}
vehicles:
  - {name: truck, kind: truck, s: 90, speed: 70 km/h, driver: scripted}
  - {name: car, lane: 2, s: 51, speed: 82 km/h, driver: scripted}
expect: {collisions: 0, lane_changes: {min: 1}, min_clearance: {min: 1.2}, aborted_overtakes: 0, emergencies: 0}
