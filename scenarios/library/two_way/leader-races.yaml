name: leader-races
description: The car being passed speeds up to the limit, and the ego drops back in behind it.
duration: 25
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 60 km/h}
vehicles:
  - {name: racer, s: 50, speed: 60 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true, delay: 2}, actor: racer, speed: {to: 95 km/h, rate: 3}}
expect:
  collisions: 0
  overtakes: 0
  aborted_overtakes: 1
  oncoming_time: {max: 7}
  states: [overtake.pass, overtake.abort, cruise]
