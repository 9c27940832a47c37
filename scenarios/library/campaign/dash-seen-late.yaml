name: dash-seen-late
description: Somebody darts out at the limit of braking. Realistic sensors show that late, so the ego has slowed already.
duration: 16
road: {length: 3460, oncoming_lanes: 1, speed_limit: 50 km/h, crosswalks: [180, 420, 900]}
ego: {s: 268.74455524673067, speed: 15 km/h}
traffic: {count: 5, oncoming: 5, spacing: 159.6161320361938, trucks: 0.05, rude: 0.15, pedestrians: 12, jaywalkers: 0.2,
  erratic: 0.1, seed: 4100006238}
expect: {collisions: 0}
