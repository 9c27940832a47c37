name: green-light
description: A green light is no reason to slow down.
duration: 20
road: {length: 800, speed_limit: 50 km/h, traffic_lights: [150]}
ego: {s: 20, speed: 50 km/h}
expect: {min_speed: {min: 49 km/h}, never: [stop, yield, follow, emergency, overtake]}
