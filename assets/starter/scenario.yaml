# yaml-language-server: $schema=scenario.schema.json
# With the line above, an editor completes and checks the keys. Only `road` and `ego` are required.
# Bare numbers are SI. `s` is the distance along the road, and `d` the offset left of the centre line.
name: pass-a-truck
description: Wait behind a truck for an oncoming van, pass, and stop for a child.
duration: 70 s

# `$name` stands for any value below. Override one with --set "truck_speed=30 km/h".
parameters:
  truck_speed: {grid: [40 km/h, 50 km/h]}  # a test plays each of these
  van_start: {uniform: [350 m, 550 m]}     # drawn from the seed

road:
  length: 3 km          # or `segments`, for curves
  lanes: 1
  oncoming_lanes: 1
  speed_limit: 80 km/h
  no_passing: [[0, 100]]

ego: {s: 40, speed: 70 km/h}  # the car under test

# `idm` drivers follow and change lane. `scripted` ones hold lane and speed until an event.
vehicles:
  - {name: truck, kind: truck, s: 130, speed: $truck_speed, driver: scripted}
  - {name: van, kind: van, oncoming: true, s: $van_start, speed: 75 km/h}

pedestrians:
  - {name: child, s: 1100, d: -5}

# Each fires once.
events:
  - {when: {ego_within: 120}, actor: child, walk: {to_d: 5, speed: 3.5 km/h}}

# An at-fault collision always fails an episode. Any number in the summary can be added, as a value or bounds.
expect:
  collisions: 0
  overtakes: {min: 1}
  max_speeding: {max: 2 km/h}
  states: [follow, overtake.pass, overtake.return, yield]  # in this order, perhaps with others between
