name: tailgated
description: A car closes fast from behind in the passing lane, and the ego moves in sooner than it would have.
duration: 30
road: {length: 3000, lanes: 2, speed_limit: 110 km/h}
ego: {s: 450, speed: 110 km/h}
vehicles:
  - {name: truck, kind: truck, s: 530, speed: 80 km/h, driver: scripted}
  - {name: far truck, kind: truck, s: 660, speed: 80 km/h, driver: scripted}
  - {name: speeder, lane: 2, s: 300, speed: 110 km/h, driver: scripted}
events:
  - {when: {time: 5}, actor: speeder, speed: {to: 160 km/h, rate: 3}}
expect: {collisions: 0, overtakes: {min: 1}}
