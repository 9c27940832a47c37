name: not-worth-the-bother
description: The leader is a little slower and the oncoming gap is short, so the driver does not wish to pass.
duration: 8
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 75 km/h}
vehicles:
  - {name: van, kind: van, s: 60, speed: 75 km/h}
  - {name: oncoming 1, oncoming: true, s: 330, speed: 90 km/h, driver: scripted}
  - {name: oncoming 2, oncoming: true, s: 580, speed: 90 km/h, driver: scripted}
  - {name: oncoming 3, oncoming: true, s: 830, speed: 90 km/h, driver: scripted}
expect: {collisions: 0, states: [follow], never: [overtake]}
