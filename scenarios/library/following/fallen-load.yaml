name: fallen-load
description: A crate blocks the only lane, and the ego stops short of it.
duration: 30
road: {length: 800}
ego: {s: 20, speed: 90 km/h}
vehicles:
  - {name: crate, kind: obstacle, s: 320}
expect: {collisions: 0, final_speed: 0, min_gap: {min: 2, max: 5}, max_braking: {max: 2.5}, never: [emergency]}
