name: stops-halfway
description: A pedestrian stops in the ego's lane, and goes on some seconds later.
duration: 35
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h}
ego: {s: 20, speed: 50 km/h}
pedestrians:
  - {name: ditherer, s: 130, d: -4.5}
events:
  - {name: sets off, when: {ego_within: 70}, actor: ditherer, walk: {to_d: -1.5, speed: 1.4}}
  - {when: {after: sets off, delay: 13}, actor: ditherer, walk: {to_d: 5, speed: 1.4}}
expect: {collisions: 0, min_speed: 0, min_gap: {min: 2}, final_speed: {min: 10}, never: [overtake]}
