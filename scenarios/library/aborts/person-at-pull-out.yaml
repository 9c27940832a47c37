name: person-at-pull-out
description: Somebody far ahead edges towards the road as the ego pulls out, and the ego stays behind the truck.
duration: 8
road: {length: 1000, oncoming_lanes: 1, speed_limit: 70 km/h}
ego: {s: 20, speed: 40 km/h}
vehicles:
  - {name: truck, kind: truck, s: 48, speed: 40 km/h}
pedestrians:
  - {name: walker, s: 140, d: -5.1}
events:
  - {when: {ego_changes_lane: true}, actor: walker, walk: {to_d: -3.6, speed: 0.2}}
expect: {collisions: 0, states: [overtake.pull_out -> overtake.abort], never: [overtake.pass, emergency]}
