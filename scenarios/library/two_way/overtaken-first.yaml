name: overtaken-first
description: A motorcycle is already passing from behind, and the ego lets it go first.
duration: 35
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 200, speed: 55 km/h}
vehicles:
  - {name: truck, kind: truck, s: 240, speed: 55 km/h, driver: scripted}
  - {name: motorcycle, kind: motorcycle, s: 110, speed: 115 km/h, driver: scripted}
events:
  - {when: {time: 0}, actor: motorcycle, change_lane: {to: 1, oncoming: true, duration: 2}}
  - {when: {time: 11}, actor: motorcycle, change_lane: {to: 1, duration: 3}}
expect: {collisions: 0, overtakes: 1, aborted_overtakes: 0}
