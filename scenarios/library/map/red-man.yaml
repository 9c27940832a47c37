name: red-man
description: At a crossing with lights, the ego stops on red and somebody crosses.
duration: 45
road:
  length: 800
  oncoming_lanes: 1
  speed_limit: 50 km/h
  crosswalks: [150]
  traffic_lights: [{s: 150, start: red, red: 22}]
ego: {s: 20, speed: 50 km/h}
pedestrians:
  - {name: walker, s: 143, d: -4.6, goal: {s: 150, d: 5.5}}
expect: {collisions: 0, red_lights_run: 0, final_speed: {min: 45 km/h}, states: [stop, yield, stop, cruise]}
