name: from-the-far-side
description: Somebody crosses from the far side, and the ego slows long before they reach its lane.
duration: 25
road: {length: 800, oncoming_lanes: 1, speed_limit: 60 km/h}
ego: {s: 20, speed: 60 km/h}
pedestrians:
  - {name: jaywalker, s: 160, d: 5}
events:
  - {when: {ego_within: 80}, actor: jaywalker, walk: {to_d: -5, speed: 1.4}}
expect: {collisions: 0, final_speed: {min: 12}, states: [yield, cruise], never: [emergency]}
