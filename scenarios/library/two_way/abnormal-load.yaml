name: abnormal-load
description: The model has never seen a vehicle this long, so the car declines to pass it.
duration: 20
road: {length: 2000, oncoming_lanes: 1}
ego: {s: 20, speed: 30 km/h}
vehicles:
  - {name: turbine blade, kind: truck, length: 58, s: 72, speed: 25 km/h}
expect: {collisions: 0, states: [follow], never: [overtake]}
