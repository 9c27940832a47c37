name: wish-fades
description: The driver wants to pass, and thinks better of it as the next oncoming car draws near.
duration: 9
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: truck, kind: truck, s: 55, speed: 60 km/h}
  - {name: oncoming 1, oncoming: true, s: 170, speed: 90 km/h, driver: scripted}
  - {name: oncoming 2, oncoming: true, s: 590, speed: 90 km/h, driver: scripted}
expect: {collisions: 0, oncoming_time: 0, states: [overtake.prepare, follow]}
