name: everyday-motorway
description: Trucks and slower cars on a one-way road of two or three lanes.
duration: 64
parameters:
  limit: {values: [80 km/h, 100 km/h, 120 km/h, 130 km/h]}
  lanes: {values: [2, 3]}
  sight: {values: [300, 800, 800]}
  first: {uniform: [35 km/h, 100 km/h]}
  spacing: {uniform: [30, 110]}
road: {length: 8000, lanes: $lanes, speed_limit: $limit, sight_distance: $sight}
ego: {s: 2000, speed: 80 km/h}
vehicles:
  - {kind: truck, s: 2100, speed: $first}
traffic: {count: 12, spacing: $spacing, trucks: 0.3}
