name: falls-on-the-road
description: A pedestrian falls in the lane, and the ego stops and stays.
duration: 25
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 50 km/h}
pedestrians:
  - {name: walker, s: 140, d: -4.5}
events:
  - {name: sets off, when: {ego_within: 70}, actor: walker, walk: {to_d: 5, speed: 1.4}}
  - {when: {after: sets off, delay: 2.2}, actor: walker, fall: true}
expect: {collisions: 0, final_speed: 0, min_gap: {min: 2}, states: [yield], never: [overtake]}
