name: person-mid-pass
description: Somebody edges towards the road during a pass, and the ego drops back.
duration: 11
road: {length: 1000, oncoming_lanes: 1, speed_limit: 70 km/h}
ego: {s: 20, speed: 40 km/h}
vehicles:
  - {name: truck, kind: truck, s: 48, speed: 40 km/h}
pedestrians:
  - {name: walker, s: 140, d: -5.1}
events:
  - {when: {ego_changes_lane: true, delay: 2.4}, actor: walker, walk: {to_d: -3.6, speed: 0.2}}
expect: {collisions: 0, overtakes: 0, states: [overtake.pass -> overtake.abort], never: [emergency]}
