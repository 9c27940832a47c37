name: early-amber
description: The light turns amber while there is room to stop, and the ego stops.
duration: 20
road: {length: 800, speed_limit: 50 km/h, traffic_lights: [{s: 120, green: 3}]}
ego: {s: 20, speed: 50 km/h}
expect: {red_lights_run: 0, final_speed: 0, states: [stop], never: [emergency]}
