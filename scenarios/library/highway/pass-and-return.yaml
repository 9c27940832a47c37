name: pass-and-return
description: The ego moves out, passes a truck and moves back in.
duration: 35
road: {length: 2000, lanes: 2, speed_limit: 120 km/h}
ego: {s: 20, speed: 120 km/h}
vehicles:
  - {name: truck, kind: truck, s: 180, speed: 80 km/h}
expect: {collisions: 0, overtakes: 1, lane_changes: 2, min_speed: {min: 105 km/h}, states: [overtake.pass, overtake.return, cruise]}
