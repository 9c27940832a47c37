name: parked-car
description: A parked car blocks the lane. The ego waits for oncoming cars, and steers round it from rest.
duration: 40
road: {length: 1200, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 40 km/h}
vehicles:
  - {name: parked car, kind: parked, s: 100, offset: -0.6}
  - {name: oncoming 1, oncoming: true, s: 150, speed: 50 km/h, driver: scripted}
  - {name: oncoming 2, oncoming: true, s: 220, speed: 50 km/h, driver: scripted}
  - {name: oncoming 3, oncoming: true, s: 290, speed: 50 km/h, driver: scripted}
  - {name: oncoming 4, oncoming: true, s: 360, speed: 50 km/h, driver: scripted}
expect: {collisions: 0, obstacles_passed: 1, min_speed: 0, min_clearance: {min: 0.8}, final_speed: {min: 45 km/h}}
