name: left-hand-pass
description: An overtake where traffic keeps left.
duration: 35
road: {length: 1500, oncoming_lanes: 1, keep: left, speed_limit: 60 mph}
ego: {s: 20, speed: 45 mph}
vehicles:
  - {name: lorry, kind: truck, s: 80, speed: 35 mph}
  - {name: car, oncoming: true, s: 330, speed: 55 mph}
expect: {collisions: 0, overtakes: 1, aborted_overtakes: 0, min_ttc: {min: 2}}
