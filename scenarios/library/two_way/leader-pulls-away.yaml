name: leader-pulls-away
description: The leader speeds up just as the ego pulls out, and the ego steers straight back.
duration: 15
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: racer, s: 50, speed: 60 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true}, actor: racer, speed: {to: 95 km/h, rate: 5}}
expect:
  collisions: 0
  oncoming_time: {max: 3}
  states: [overtake.pull_out, overtake.abort, cruise]
  never: [overtake.pass]
