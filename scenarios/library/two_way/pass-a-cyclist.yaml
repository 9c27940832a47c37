name: pass-a-cyclist
description: The ego gives a cyclist a whole lane.
duration: 25
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: cyclist, kind: cyclist, s: 90, offset: -1.1, speed: 18 km/h}
expect: {collisions: 0, overtakes: 1, min_clearance: {min: 1.5}}
