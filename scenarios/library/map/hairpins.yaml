name: hairpins
description: The ego slows for two hairpin bends and holds its lane through them.
duration: 60
road:
  oncoming_lanes: 1
  speed_limit: 80 km/h
  segments: [250, {length: 90, radius: 30}, 120, {length: 120, radius: -40}, 800]
ego: {s: 20, speed: 80 km/h}
expect: {oncoming_time: 0, max_lateral_acceleration: {max: 2.6}, distance: {min: 650}}
