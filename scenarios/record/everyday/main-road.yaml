name: everyday-main-road
description: Traffic a little or far below the limit on a fast two-way road.
duration: 64
parameters:
  limit: {values: [100 km/h, 110 km/h, 120 km/h]}
  sight: {values: [400, 600, 800, 800]}
  kind: {values: [motorcycle, car, truck]}
  start: {uniform: [70 km/h, 100 km/h]}
  ahead: {uniform: [260, 360]}
  first: {uniform: [55 km/h, 100 km/h]}
  second: {uniform: [40 km/h, 95 km/h]}
  third: {uniform: [40 km/h, 95 km/h]}
  spacing: {uniform: [300, 1400]}
road: {length: 6000, oncoming_lanes: 1, speed_limit: $limit, sight_distance: $sight}
ego: {s: 200, speed: $start}
vehicles:
  - {kind: $kind, s: $ahead, speed: $first}
  - {kind: car, s: 440, speed: $second}
  - {kind: bus, s: 600, speed: $third}
traffic: {oncoming: 4, spacing: $spacing}
