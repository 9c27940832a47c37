name: fog
description: In thick fog the ego goes no faster than it can see, and stops for a broken-down car.
duration: 45
road: {length: 1000, sight_distance: 45}
ego: {s: 20, speed: 40 km/h}
vehicles:
  - {name: broken-down car, kind: parked, s: 350}
expect: {collisions: 0, max_speed: {max: 55 km/h}, final_speed: 0}
