name: queue-at-the-light
description: The ego joins a queue at a red light, and does not try to pass it.
duration: 45
road: {length: 1000, oncoming_lanes: 1, speed_limit: 50 km/h, traffic_lights: [{s: 220, start: red, red: 28}]}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: car, s: 55, speed: 50 km/h}
  - {name: van, kind: van, s: 85, speed: 50 km/h}
expect: {collisions: 0, red_lights_run: 0, oncoming_time: 0, min_speed: 0, never: [overtake]}
