name: bystander
description: People on the pavement are no reason to stop.
duration: 20
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 50 km/h}
pedestrians:
  - {name: bystander, s: 120, d: -4.8}
  - {name: stroller, s: 200, d: -4.8, goal: {s: 100}}
expect: {collisions: 0, min_speed: {min: 48 km/h}, never: [yield, emergency, follow, stop]}
