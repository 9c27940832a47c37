name: leader-slams-on
description: The leader brakes as hard as a car can. The warning sounds, the ego stops, and it drives on afterwards.
duration: 25
road: {length: 1500}
ego: {s: 20, speed: 90 km/h}
vehicles:
  - {name: car, s: 65, speed: 90 km/h, driver: scripted}
events:
  - {when: {time: 3}, actor: car, speed: {to: 0, rate: 8}}
  - {when: {time: 14}, actor: car, speed: {to: 90 km/h, rate: 2}}
expect: {collisions: 0, warnings: 1, emergencies: 1, final_speed: {min: 40 km/h}, states: [follow, emergency, cruise]}
