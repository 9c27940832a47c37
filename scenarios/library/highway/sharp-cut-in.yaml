name: sharp-cut-in
description: A much slower car swerves in without indicating, and the ego brakes in an emergency.
duration: 15
road: {length: 2000, lanes: 2, speed_limit: 110 km/h}
ego: {lane: 2, s: 20, speed: 110 km/h}
vehicles:
  - {name: car, s: 120, speed: 60 km/h, driver: scripted}
events:
  - {when: {ego_within: 32}, actor: car, change_lane: {to: 2, duration: 2.5, signals: false}}
expect: {collisions: 0, emergencies: 1, states: [emergency, cruise]}
