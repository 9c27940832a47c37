name: blind-bend
description: The ego cannot see round the bend, and passes only on the straight beyond it.
duration: 60
road:
  oncoming_lanes: 1
  speed_limit: 80 km/h
  segments: [100, {length: 300, radius: 250, sight_distance: 120}, 1500]
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: truck, kind: truck, s: 70, speed: 45 km/h}
  - {name: hidden car, oncoming: true, s: 380, speed: 75 km/h}
expect: {collisions: 0, overtakes: 1, aborted_overtakes: 0, min_ttc: {min: 2}}
