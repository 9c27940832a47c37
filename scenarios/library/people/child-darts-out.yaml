name: child-darts-out
description: A child runs into the road close ahead, and the ego brakes in an emergency.
duration: 18
parameters:
  trigger: 24
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 50 km/h}
pedestrians:
  - {name: child, s: 100, d: -4.5}
events:
  - {when: {ego_within: $trigger}, actor: child, walk: {to_d: 5, speed: 2.2}}
expect: {collisions: 0, warnings: 1, final_speed: {min: 10}, states: [cruise -> emergency, cruise]}
