name: open-road-pass
description: Nothing is coming, so the ego passes a tractor without slowing down behind it.
duration: 30
road: {length: 1500, oncoming_lanes: 1, speed_limit: 80 km/h}
ego: {s: 20, speed: 80 km/h}
vehicles:
  - {name: tractor, kind: van, s: 200, speed: 30 km/h, driver: scripted}
expect:
  collisions: 0
  overtakes: 1
  min_speed: {min: 65 km/h}
  oncoming_time: {max: 11}
  emergencies: 0
  states: [follow, overtake.prepare, overtake.pull_out, overtake.pass, overtake.return, cruise]
  never: [overtake.abort]
