name: blocked-fast-lane
description: The outermost lane is blocked, so the ego goes round on the kerb side.
duration: 25
road: {length: 2000, lanes: 2, speed_limit: 90 km/h}
ego: {lane: 2, s: 20, speed: 90 km/h}
vehicles:
  - {name: barrier, kind: obstacle, lane: 2, s: 300, width: 3}
expect: {collisions: 0, distance: {min: 500}, states: [follow, overtake.return, cruise]}
