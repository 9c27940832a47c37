name: gentle-cut-in
description: A slower car indicates and moves in ahead, and the ego makes room in comfort.
duration: 20
road: {length: 2000, lanes: 2, speed_limit: 100 km/h, no_passing: [[0, 2000]]}
ego: {s: 20, speed: 100 km/h}
vehicles:
  - {name: car, lane: 2, s: 75, speed: 85 km/h, driver: scripted}
events:
  - {when: {ego_within: 35}, actor: car, change_lane: {to: 1, duration: 4}}
expect: {collisions: 0, min_ttc: {min: 4}, lane_changes: 0, never: [emergency]}
