name: everyday-town
description: Cyclists and crawling vehicles on a town street.
duration: 64
parameters:
  limit: {values: [30 km/h, 50 km/h, 60 km/h]}
  sight: {values: [120, 250, 450, 800]}
  kind: {values: [cyclist, van, bus]}
  start: {uniform: [10 km/h, 30 km/h]}
  ahead: {uniform: [230, 280]}
  first: {uniform: [8 km/h, 28 km/h]}
  second: {uniform: [10 km/h, 45 km/h]}
  third: {uniform: [10 km/h, 45 km/h]}
  spacing: {uniform: [120, 600]}
road: {length: 6000, oncoming_lanes: 1, speed_limit: $limit, sight_distance: $sight}
ego: {s: 200, speed: $start}
vehicles:
  - {kind: $kind, s: $ahead, speed: $first}
  - {kind: car, s: 320, speed: $second}
  - {kind: cyclist, s: 410, speed: $third}
traffic: {oncoming: 4, spacing: $spacing}
