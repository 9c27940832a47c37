name: leader-moves-in
description: The slow leader moves out of the way just as the ego pulls out, so there is nothing left to pass.
duration: 14
road: {length: 2000, lanes: 3, speed_limit: 110 km/h}
ego: {lane: 2, s: 20, speed: 85 km/h}
vehicles:
  - {name: van, kind: van, lane: 2, s: 75, speed: 85 km/h, driver: scripted}
events:
  - {when: {time: 0.6}, actor: van, change_lane: {to: 1, duration: 2}}
expect: {collisions: 0, states: [overtake.pull_out, overtake.return, cruise], never: [overtake.pass]}
