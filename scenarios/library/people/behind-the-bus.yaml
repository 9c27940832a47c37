name: behind-the-bus
description: Somebody crosses ahead of a slow bus, and the ego holds its pass until they are over.
duration: 40
road: {length: 1000, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 15 km/h}
vehicles:
  - {name: bus, kind: bus, s: 42, speed: 15 km/h, driver: scripted}
pedestrians:
  - {name: walker, s: 105, d: -3}
events:
  - {when: {time: 0}, actor: walker, walk: {to_d: 5, speed: 1}}
expect: {collisions: 0, overtakes: 1, aborted_overtakes: 0, emergencies: 0}
