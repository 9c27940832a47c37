name: passed-at-pull-out
description: A car behind pulls out and accelerates at the same moment, and the ego lets it have the lane.
duration: 12
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 200, speed: 55 km/h}
vehicles:
  - {name: truck, kind: truck, s: 235, speed: 55 km/h, driver: scripted}
  - {name: follower, s: 165, speed: 55 km/h, driver: scripted}
events:
  - {when: {ego_changes_lane: true}, actor: follower, change_lane: {to: 1, oncoming: true, duration: 2}}
  - {when: {ego_changes_lane: true}, actor: follower, speed: {to: 130 km/h, rate: 3}}
expect: {collisions: 0, states: [overtake.pull_out -> overtake.abort, cruise]}
