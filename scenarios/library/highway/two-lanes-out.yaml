name: two-lanes-out
description: Slow vehicles in two lanes send the ego out to the third, and then all the way back.
duration: 60
road: {length: 3000, lanes: 3, speed_limit: 120 km/h}
ego: {s: 20, speed: 100 km/h}
vehicles:
  - {name: truck, kind: truck, s: 130, speed: 70 km/h, driver: scripted}
  - {name: second truck, kind: truck, s: 260, speed: 70 km/h, driver: scripted}
  - {name: van, kind: van, lane: 2, s: 215, speed: 85 km/h, driver: scripted}
expect:
  collisions: 0
  overtakes: 3
  lane_changes: 4
  states: [overtake.pass, follow, overtake.pull_out, overtake.return, cruise, overtake.return, cruise]
