name: elephant-race
description: Trucks fill both lanes at the same speed, so changing lane would gain nothing.
duration: 20
road: {length: 2000, lanes: 2, speed_limit: 120 km/h}
ego: {s: 20, speed: 85 km/h}
vehicles:
  - {name: truck, kind: truck, s: 75, speed: 85 km/h, driver: scripted}
  - {name: other truck, kind: truck, lane: 2, s: 78, speed: 85 km/h, driver: scripted}
expect: {collisions: 0, lane_changes: 0, never: [overtake]}
