name: everyday-near-the-limit
description: A clear two-way road, behind vehicles that are hardly worth passing.
duration: 64
parameters:
  sight: {values: [500, 800, 800]}
  kind: {values: [car, van, truck]}
  first: {uniform: [38 km/h, 57 km/h]}
  second: {uniform: [35 km/h, 55 km/h]}
  spacing: {uniform: [900, 3000]}
road: {length: 6000, oncoming_lanes: 1, speed_limit: 60 km/h, sight_distance: $sight}
ego: {s: 200, speed: 55 km/h}
vehicles:
  - {kind: $kind, s: 245, speed: $first}
  - {kind: car, s: 350, speed: $second}
traffic: {oncoming: 2, spacing: $spacing}
