name: child-before-the-light
description: While the ego slows for a red light, a child runs out much nearer.
duration: 22
road: {length: 800, oncoming_lanes: 1, speed_limit: 50 km/h, traffic_lights: [{s: 150, start: red, red: 40}]}
ego: {s: 20, speed: 50 km/h}
pedestrians:
  - {name: child, s: 100, d: -4.2}
events:
  - {when: {ego_within: 20}, actor: child, walk: {to_d: 5, speed: 3}}
expect: {collisions: 0, red_lights_run: 0, states: [stop -> emergency, cruise, stop]}
