name: passing-lane-slows
description: The passing lane slows to the leader's speed while the ego waits for a gap, and the ego stops indicating.
duration: 12
road: {length: 2000, lanes: 2, speed_limit: 110 km/h}
ego: {s: 50, speed: 80 km/h}
vehicles:
  - {name: truck, kind: truck, s: 95, speed: 80 km/h, driver: scripted}
  - {name: car, lane: 2, s: 54, speed: 90 km/h, driver: scripted}
events:
  - {when: {time: 2}, actor: car, speed: {to: 80 km/h, rate: 1.5}}
expect: {collisions: 0, lane_changes: 0, states: [overtake.prepare, follow]}
