name: stalled-on-the-line
description: A vehicle that leans into the next lane stops hard, and the ego steers wide of that lane's centre to clear it.
duration: 20
road: {length: 2000, lanes: 2, lane_width: 3.57}
ego: {s: 100, speed: 12.82, length: 5, width: 1.99}
vehicles:
  - {name: leader, s: 120.47, speed: 12.82, offset: 1.44, width: 1.37, driver: scripted}
events:
  - {when: {time: 0.5}, actor: leader, speed: {to: 0, rate: 4.94}}
expect: {collisions: 0, obstacles_passed: 1}
