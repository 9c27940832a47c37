name: amber-behind-a-leader
description: The leader gets through on amber, and the ego stops instead of following it.
duration: 22
road: {length: 800, speed_limit: 50 km/h, traffic_lights: [{s: 150, green: 4.5}]}
ego: {s: 20, speed: 45 km/h}
vehicles:
  - {name: car, s: 50, speed: 45 km/h, driver: scripted}
expect: {collisions: 0, red_lights_run: 0, final_speed: 0, min_gap: {min: 10}, states: [follow -> stop]}
