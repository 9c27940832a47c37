name: leapfrog
description: Two slow vehicles are far apart, and the ego returns between them.
duration: 45
road: {length: 2500, oncoming_lanes: 1}
ego: {s: 20, speed: 70 km/h}
vehicles:
  - {name: van, kind: van, s: 90, speed: 50 km/h, driver: scripted}
  - {name: truck, kind: truck, s: 310, speed: 50 km/h, driver: scripted}
expect: {collisions: 0, overtakes: 2, lane_changes: 4}
