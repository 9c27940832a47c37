name: second-thoughts
description: The leader races, so the ego drops back; then the leader slams on, and the ego passes after all.
duration: 20
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 55 km/h}
vehicles:
  - {name: truck, kind: truck, s: 50, speed: 55 km/h, driver: scripted}
events:
  - {name: races, when: {ego_changes_lane: true, delay: 3.2}, actor: truck, speed: {to: 95 km/h, rate: 3}}
  - {when: {after: races, delay: 1.1}, actor: truck, speed: {to: 20 km/h, rate: 5}}
expect: {collisions: 0, overtakes: 1, states: [overtake.abort, overtake.pass, overtake.return]}
