name: wet-pass
description: On a wet road the ego follows farther back and passes more gently.
duration: 40
road: {length: 2000, oncoming_lanes: 1, friction: 0.5}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: truck, kind: truck, s: 90, speed: 50 km/h}
  - {name: car, oncoming: true, s: 400, speed: 80 km/h}
expect: {collisions: 0, overtakes: 1, max_lateral_acceleration: {max: 1.5}, max_acceleration: {max: 1.7}}
