name: overtake
description: Catch a truck, wait for oncoming traffic, pass, return, and stop for a pedestrian.
duration: 62
parameters:
  truck_speed: 45 km/h
road: {length: 2000, lanes: 1, oncoming_lanes: 1, speed_limit: 80 km/h, crosswalks: [800]}
ego: {s: 40, speed: 80 km/h}
vehicles:
  - {name: truck, kind: truck, s: 160, speed: $truck_speed}
  - {name: car, oncoming: true, s: 430, speed: 75 km/h}
  - {name: van, kind: van, oncoming: true, s: 620, speed: 75 km/h}
  - {name: bus, kind: bus, oncoming: true, s: 1250, speed: 70 km/h}
pedestrians:
  - {name: walker, s: 800, d: -4.6}
events:
  - {when: {ego_within: 8}, actor: walker, walk: {to_d: 5, speed: 4.5 km/h}}
expect:
  collisions: 0
  overtakes: {min: 1}
  min_speed: 0
  states: [follow, overtake.prepare, overtake.pull_out, overtake.pass, overtake.return, yield, cruise]
