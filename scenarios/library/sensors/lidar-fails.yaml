name: lidar-fails
description: The lidar fails, and the ego comes to a minimum-risk stop in its lane.
duration: 20
road: {length: 1000, oncoming_lanes: 1}
ego: {s: 20, speed: 90 km/h}
sensor_faults: [{sensor: lidar, time: 3}]
expect: {collisions: 0, final_speed: 0, max_braking: {max: 4}, oncoming_time: 0, states: [cruise -> stop], never: [stop -> cruise]}
