name: steady-leader
description: On a single lane the ego settles behind a slower car.
duration: 40
road: {length: 1500}
ego: {s: 20, speed: 90 km/h}
vehicles:
  - {name: car, s: 180, speed: 60 km/h}
expect:
  collisions: 0
  min_gap: {min: 26, max: 34}
  final_speed: {min: 59 km/h, max: 62 km/h}
  max_braking: {max: 2}
  states: [follow]
  never: [overtake, emergency, yield, stop]
