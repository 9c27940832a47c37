name: walker-in-the-lane
description: Somebody walks along the edge of the lane, and the ego passes them widely.
duration: 25
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 40 km/h}
pedestrians:
  - {name: hiker, s: 120, d: -3, goal: {s: 400}}
expect: {collisions: 0, obstacles_passed: 1, min_clearance: {min: 1.5}}
