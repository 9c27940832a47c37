name: cut-out
description: The leader moves aside at the last moment from a standing car, which the ego has already seen.
duration: 30
road: {length: 2000, lanes: 2, speed_limit: 80 km/h}
ego: {s: 20, speed: 80 km/h}
vehicles:
  - {name: leader, s: 60, speed: 80 km/h, driver: scripted}
  - {name: standing car, kind: parked, s: 330}
events:
  - {when: {time: 9.5}, actor: leader, change_lane: {to: 2, duration: 2.5}}
expect: {collisions: 0, obstacles_passed: 1, never: [emergency]}
