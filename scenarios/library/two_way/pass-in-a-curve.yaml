name: pass-in-a-curve
description: A pass in a long open curve.
duration: 30
road:
  oncoming_lanes: 1
  segments: [{length: 100, radius: -700, spiral: true}, {length: 1200, radius: -700}]
ego: {s: 20, speed: 70 km/h}
vehicles:
  - {name: truck, kind: truck, s: 110, speed: 50 km/h}
expect: {collisions: 0, overtakes: 1, max_lateral_acceleration: {max: 3.5}}
