name: school-class
description: A group crosses together at a crosswalk.
duration: 40
road: {length: 800, oncoming_lanes: 1, speed_limit: 30 km/h, crosswalks: [90]}
ego: {s: 20, speed: 30 km/h}
pedestrians:
  - {name: teacher, s: 90, d: 4.6, goal: {s: 91, d: -7}, group: class, speed: 1.1}
  - {name: first child, s: 88.8, d: 4.8, goal: {s: 89, d: -6}, group: class, speed: 1.1}
  - {name: second child, s: 91, d: 5.4, goal: {s: 92.5, d: -6}, group: class, speed: 1.1}
  - {name: third child, s: 89.5, d: 5.8, goal: {s: 90.5, d: -5.3}, group: class, speed: 1.1}
expect: {collisions: 0, final_speed: {min: 7}, states: [yield, cruise], never: [emergency]}
