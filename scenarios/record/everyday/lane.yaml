name: everyday-lane
description: Cyclists, vans and trucks on a minor road.
duration: 64
parameters:
  limit: {values: [60 km/h, 70 km/h, 80 km/h]}
  sight: {values: [200, 350, 550, 800]}
  kind: {values: [motorcycle, car, truck]}
  start: {uniform: [35 km/h, 60 km/h]}
  ahead: {uniform: [250, 320]}
  first: {uniform: [15 km/h, 58 km/h]}
  second: {uniform: [12 km/h, 35 km/h]}
  third: {uniform: [25 km/h, 65 km/h]}
  spacing: {uniform: [180, 800]}
road: {length: 6000, oncoming_lanes: 1, speed_limit: $limit, sight_distance: $sight}
ego: {s: 200, speed: $start}
vehicles:
  - {kind: $kind, s: $ahead, speed: $first}
  - {kind: cyclist, s: 480, speed: $second}
  - {kind: truck, s: 560, speed: $third}
traffic: {oncoming: 4, spacing: $spacing}
