name: everyday-dual-carriageway
description: A quiet one-way road, with a line of vehicles a little below the limit.
duration: 64
parameters:
  kind: {values: [car, van, truck]}
  first: {uniform: [72 km/h, 97 km/h]}
  second: {uniform: [72 km/h, 95 km/h]}
road: {length: 6000, lanes: 2, speed_limit: 100 km/h}
ego: {s: 200, speed: 90 km/h}
vehicles:
  - {kind: $kind, s: 260, speed: $first}
  - {kind: car, s: 400, speed: $second}
