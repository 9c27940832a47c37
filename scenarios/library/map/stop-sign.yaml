name: stop-sign
description: The ego comes to a full stop at the sign, and drives on.
duration: 30
road: {length: 800, speed_limit: 50 km/h, stop_signs: [150]}
ego: {s: 20, speed: 50 km/h}
expect: {stop_signs_run: 0, min_speed: 0, final_speed: {min: 45 km/h}, states: [stop, cruise]}
