name: convoy
description: Two trucks leave no gap between them, so the ego passes both at once.
duration: 35
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: second truck, kind: truck, s: 70, speed: 40 km/h, driver: scripted}
  - {name: first truck, kind: truck, s: 95, speed: 40 km/h, driver: scripted}
expect: {collisions: 0, overtakes: 2, lane_changes: 2, aborted_overtakes: 0, emergencies: 0}
