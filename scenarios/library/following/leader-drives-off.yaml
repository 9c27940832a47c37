name: leader-drives-off
description: The leader speeds away, and the ego goes back to cruising.
duration: 30
road: {length: 2000, speed_limit: 70 km/h}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: car, s: 50, speed: 50 km/h, driver: scripted}
events:
  - {when: {time: 5}, actor: car, speed: {to: 110 km/h, rate: 2.5}}
expect: {collisions: 0, max_speeding: {max: 0.1}, final_speed: {min: 69 km/h}, states: [follow, cruise]}
