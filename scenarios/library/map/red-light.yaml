name: red-light
description: The ego stops at a red light and moves off on green.
duration: 40
road: {length: 800, speed_limit: 50 km/h, traffic_lights: [{s: 150, start: red, red: 20}]}
ego: {s: 20, speed: 50 km/h}
expect: {red_lights_run: 0, min_speed: 0, final_speed: {min: 45 km/h}, max_braking: {max: 2.5}, states: [stop, cruise]}
