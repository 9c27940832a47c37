name: brakes-while-waiting
description: The truck slams on while the ego has closed up to pass it.
duration: 12
road: {length: 2000, oncoming_lanes: 1, sight_distance: 330}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: truck, kind: truck, s: 50, speed: 60 km/h, driver: scripted}
  - {name: car, oncoming: true, s: 170, speed: 60 km/h, driver: scripted}
events:
  - {when: {time: 1.5}, actor: truck, speed: {to: 0, rate: 7}}
expect: {collisions: 0, states: [overtake.prepare -> emergency]}
