name: highway
description: Three lanes of mixed traffic, different for every seed.
duration: 60
parameters:
  vehicles: 50
  spacing: 25
  rude: 0.1
  friction: 1.0
road: {length: 200 km, lanes: 3, speed_limit: 108 km/h, friction: $friction}
ego: {lane: 1, s: 70 km, speed: 80 km/h}
traffic: {count: $vehicles, spacing: $spacing, rude: $rude}
