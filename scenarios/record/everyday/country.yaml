name: everyday-country
description: Slow traffic of every length on a country road.
duration: 64
parameters:
  limit: {values: [80 km/h, 90 km/h, 100 km/h]}
  sight: {values: [300, 450, 600, 800, 800]}
  kind: {values: [car, van, truck]}
  start: {uniform: [50 km/h, 80 km/h]}
  ahead: {uniform: [260, 350]}
  first: {uniform: [25 km/h, 78 km/h]}
  second: {uniform: [30 km/h, 80 km/h]}
  third: {uniform: [30 km/h, 80 km/h]}
  spacing: {uniform: [220, 1000]}
road: {length: 6000, oncoming_lanes: 1, speed_limit: $limit, sight_distance: $sight}
ego: {s: 200, speed: $start}
vehicles:
  - {kind: $kind, s: $ahead, speed: $first}
  - {kind: truck, length: 18, s: 430, speed: $second}
  - {kind: car, s: 580, speed: $third}
traffic: {oncoming: 4, spacing: $spacing}
