name: child-before-the-crosswalk
description: While the ego slows for a crosswalk, a child runs out much nearer.
duration: 14
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h, crosswalks: [150]}
ego: {s: 20, speed: 50 km/h}
pedestrians:
  - {name: walker, s: 150, d: -4.5}
  - {name: child, s: 100, d: -4.2}
events:
  - {when: {ego_within: 20}, actor: child, walk: {to_d: 5, speed: 3}}
expect: {collisions: 0, states: [yield -> emergency]}
