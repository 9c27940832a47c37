name: stop-and-go
description: The leader stops twice, and the ego follows in comfort.
duration: 55
road: {length: 1500, speed_limit: 50 km/h}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: car, s: 50, speed: 50 km/h, driver: scripted}
events:
  - {when: {time: 4}, actor: car, speed: {to: 0, rate: 2}}
  - {when: {time: 18}, actor: car, speed: {to: 40 km/h, rate: 1.5}}
  - {when: {time: 32}, actor: car, speed: {to: 0, rate: 2.5}}
expect: {collisions: 0, min_gap: {min: 2, max: 5}, final_speed: 0, max_jerk: {max: 3}, never: [emergency]}
