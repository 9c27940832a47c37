name: icy-stop
description: On ice the ego keeps far enough back to stop behind a braking leader.
duration: 40
road: {length: 1500, friction: 0.25, speed_limit: 60 km/h}
ego: {s: 20, speed: 50 km/h}
vehicles:
  - {name: car, s: 90, speed: 50 km/h, driver: scripted}
events:
  - {when: {time: 15}, actor: car, speed: {to: 0, rate: 2}}
expect: {collisions: 0, final_speed: 0, min_gap: {min: 1.5}}
