name: camera-drops-out
description: The camera drops out behind a leader. The ego begins to stop, and drives on once it is back.
duration: 30
road: {length: 1500}
ego: {s: 20, speed: 70 km/h}
vehicles:
  - {name: car, s: 60, speed: 70 km/h}
sensor_faults: [{sensor: camera, time: 3, duration: 4}]
expect: {collisions: 0, min_speed: {max: 40 km/h}, final_speed: {min: 65 km/h}, states: [follow -> stop, cruise]}
