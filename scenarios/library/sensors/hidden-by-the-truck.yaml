name: hidden-by-the-truck
description: A truck hides an oncoming car. With realistic sensors the ego edges out, sees it, and waits.
duration: 35
road: {length: 2000, oncoming_lanes: 1, speed_limit: 80 km/h}
ego: {s: 20, speed: 45 km/h}
vehicles:
  - {name: truck, kind: truck, s: 52, speed: 45 km/h, driver: scripted}
  - {name: hidden car, oncoming: true, s: 330, speed: 80 km/h, driver: scripted}
expect: {collisions: 0, overtakes: 1, aborted_overtakes: 0}
