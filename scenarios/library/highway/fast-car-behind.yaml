name: fast-car-behind
description: A much faster car is coming up in the passing lane, and the ego waits for it.
duration: 45
road: {length: 3000, lanes: 2, speed_limit: 110 km/h}
ego: {s: 200, speed: 80 km/h}
vehicles:
  - {name: truck, kind: truck, s: 250, speed: 80 km/h, driver: scripted}
  - {name: sports car, lane: 2, s: 60, speed: 170 km/h, driver: scripted}
expect: {collisions: 0, overtakes: 1, aborted_overtakes: 0}
