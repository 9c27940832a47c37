name: leader-brakes-mid-pass
description: The truck stops dead while the ego is pulling out, and the ego carries on past it.
duration: 20
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 55 km/h}
vehicles:
  - {name: truck, kind: truck, s: 55, speed: 55 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true, delay: 1}, actor: truck, speed: {to: 0, rate: 6}}
expect: {collisions: 0, obstacles_passed: 1, final_speed: {min: 80 km/h}}
