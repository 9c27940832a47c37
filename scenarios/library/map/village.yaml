name: village
description: The limit drops for a village, and the ego has slowed by the sign.
duration: 60
road: {length: 2000, speed_limit: 100 km/h, speed_signs: [[450, 50 km/h], [750, 100 km/h]]}
ego: {s: 20, speed: 100 km/h}
expect: {max_speeding: {max: 0.1}, min_speed: {min: 48 km/h}, final_speed: {min: 98 km/h}, max_braking: {max: 2}}
