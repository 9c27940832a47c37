name: haze
description: The driver would pass, but the guards want more sight than the haze allows.
duration: 25
road: {length: 2000, oncoming_lanes: 1, sight_distance: 330}
ego: {s: 20, speed: 55 km/h}
vehicles:
  - {name: truck, kind: truck, s: 60, speed: 55 km/h}
expect:
  collisions: 0
  oncoming_time: 0
  states: [overtake.prepare, follow, overtake.prepare]
  never: [overtake.pull_out]
