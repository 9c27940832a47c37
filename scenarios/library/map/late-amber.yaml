name: late-amber
description: The light turns amber when the ego is too near to stop, and it drives through before red.
duration: 15
road: {length: 800, speed_limit: 50 km/h, traffic_lights: [{s: 120, green: 6}]}
ego: {s: 20, speed: 50 km/h}
expect: {red_lights_run: 0, min_speed: {min: 49 km/h}, never: [stop, emergency]}
