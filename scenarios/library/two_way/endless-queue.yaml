name: endless-queue
description: A long queue has no gap to return to, so the ego does not start.
duration: 15
road: {length: 2000, oncoming_lanes: 1, speed_limit: 30 km/h}
ego: {s: 20, speed: 14 km/h}
vehicles:
  - {name: bus 1, kind: bus, s: 40, speed: 14 km/h, driver: scripted}
  - {name: bus 2, kind: bus, s: 56, speed: 14 km/h, driver: scripted}
  - {name: bus 3, kind: bus, s: 72, speed: 14 km/h, driver: scripted}
  - {name: bus 4, kind: bus, s: 88, speed: 14 km/h, driver: scripted}
  - {name: bus 5, kind: bus, s: 104, speed: 14 km/h, driver: scripted}
  - {name: bus 6, kind: bus, s: 120, speed: 14 km/h, driver: scripted}
  - {name: bus 7, kind: bus, s: 136, speed: 14 km/h, driver: scripted}
  - {name: bus 8, kind: bus, s: 152, speed: 14 km/h, driver: scripted}
  - {name: bus 9, kind: bus, s: 168, speed: 14 km/h, driver: scripted}
expect: {collisions: 0, oncoming_time: 0, states: [overtake.prepare], never: [overtake.pull_out]}
