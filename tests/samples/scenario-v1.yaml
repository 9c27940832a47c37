# Seed 3 of rural, frozen.
version: 1
name: rural
description: A winding two-way road with slow vehicles and oncoming traffic, different for every seed.
duration: 90
parameters: {start: 1478.4711956305216, spacing: 659.1916365742436, friction: 1, rude: 0.15}
road:
  lanes: 1
  oncoming_lanes: 1
  speed_limit: 90 km/h
  friction: $friction
  segments:
    - {length: 1500}
    - {length: 80, radius: 400, spiral: true}
    - {length: 300, radius: 400}
    - {length: 80, spiral: true}
    - {length: 1200}
    - {length: 60, radius: -140, spiral: true}
    - {length: 160, radius: -140, sight_distance: 130}
    - {length: 60, spiral: true}
    - {length: 1600}
    - {length: 700, radius: -1200}
    - {length: 400}
    - {length: 200, sight_distance: 180}
    - {length: 1400}
    - {length: 60, radius: 220, spiral: true}
    - {length: 200, radius: 220}
    - {length: 60, spiral: true}
    - {length: 6000}
  no_passing:
    - [3050, 3480]
    - [6050, 6380]
    - [7750, 8100]
  speed_signs:
    - [4300, 70 km/h]
    - [4800, 90 km/h]
ego: {s: $start, speed: 50 km/h}
traffic: {count: 4, oncoming: 3, spacing: $spacing, trucks: 0.6, rude: $rude, seed: 3}
