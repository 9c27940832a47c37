name: crossing-behind-the-leader
description: Somebody steps out once the leader has gone by, and the ego yields instead of following.
duration: 16
road: {length: 800, speed_limit: 50 km/h}
ego: {s: 20, speed: 30 km/h}
vehicles:
  - {name: car, s: 45, speed: 30 km/h, driver: scripted}
pedestrians:
  - {name: walker, s: 80, d: -6}
events:
  - {when: {ego_within: 28}, actor: walker, walk: {to_d: 3, speed: 1.2}}
expect: {collisions: 0, states: [follow -> yield, cruise], never: [emergency]}
