name: abort-too-gentle
description: A follower races up during an abort, which the ego then makes with a swerve.
duration: 14
road: {length: 2000, oncoming_lanes: 1, speed_limit: 80 km/h}
ego: {s: 200, speed: 55 km/h}
vehicles:
  - {name: truck, kind: truck, s: 240, speed: 50 km/h, driver: scripted}
  - {name: follower, s: 170, speed: 65 km/h, driver: scripted}
events:
  - {name: pulls out, when: {ego_changes_lane: true, delay: 1.5}, actor: follower, change_lane: {to: 1, oncoming: true, duration: 2}}
  - {when: {after: pulls out}, actor: follower, speed: {to: 120 km/h, rate: 5}}
expect: {collisions: 0, states: [overtake.abort -> emergency]}
