name: steps-out-mid-pass
description: Somebody steps into the oncoming lane during a pass, and the ego gives the pass up.
duration: 30
road: {length: 1000, oncoming_lanes: 1, speed_limit: 60 km/h}
ego: {s: 20, speed: 30 km/h}
vehicles:
  - {name: truck, kind: truck, s: 47, speed: 30 km/h}
pedestrians:
  - {name: walker, s: 115, d: 4.5}
events:
  - {when: {ego_changes_lane: true, delay: 2}, actor: walker, walk: {to_d: -5, speed: 1.2}}
expect: {collisions: 0, states: [overtake.pass, overtake.abort]}
