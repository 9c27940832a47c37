name: solid-line-ahead
description: A pass could not be finished before the solid line, so the ego does not even indicate.
duration: 20
road: {length: 2000, oncoming_lanes: 1, no_passing: [[190, 2000]]}
ego: {s: 20, speed: 55 km/h}
vehicles:
  - {name: truck, kind: truck, s: 60, speed: 55 km/h}
expect: {collisions: 0, oncoming_time: 0, never: [overtake]}
