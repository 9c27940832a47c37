name: oncoming-stream
description: Oncoming cars leave no gap, so the ego stays behind the truck.
duration: 30
road: {length: 2500, oncoming_lanes: 1}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: truck, kind: truck, s: 70, speed: 55 km/h, driver: scripted}
  - {name: oncoming 1, oncoming: true, s: 250, speed: 90 km/h, driver: scripted}
  - {name: oncoming 2, oncoming: true, s: 510, speed: 90 km/h, driver: scripted}
  - {name: oncoming 3, oncoming: true, s: 770, speed: 90 km/h, driver: scripted}
  - {name: oncoming 4, oncoming: true, s: 1030, speed: 90 km/h, driver: scripted}
  - {name: oncoming 5, oncoming: true, s: 1290, speed: 90 km/h, driver: scripted}
  - {name: oncoming 6, oncoming: true, s: 1550, speed: 90 km/h, driver: scripted}
expect: {collisions: 0, overtakes: 0, oncoming_time: 0, never: [overtake.pull_out]}
