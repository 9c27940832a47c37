"""The braking that something ahead takes, and coming to rest short of it."""

import math

from passlane.decision.config import Config
from passlane.decision.kinematics import braking_needed, gap_to, stopping_speed
from passlane.decision.mind import Scene
from passlane.perception.tracks import Senses, Track
from passlane.simulator.dynamics import BRAKE_LAG, DRIVE_LAG
from passlane.simulator.jit import inner

LAST_INCH = 0.5  # m that even an emergency stop aims to leave
PERSON_GAP = 3.0  # m short of a person at which it stops
LINE_GAP = 1.0  # m short of a stop line


@inner
def time_lost_to_comfort(me: Senses, scene: Scene, config: Config) -> float:
    """By building up to its hardest ordinary braking within the limit on jerk."""
    to_build = max(0.0, me.acceleration + scene.max_braking)
    return to_build * to_build / (2 * config.jerk * scene.max_braking)


@inner
def _note_threat(me: Senses, gap: float, speed: float, braking: float, scene: Scene, config: Config) -> float:
    """Record the braking that something needs, and return it for brakes that come on at once."""
    at_once = BRAKE_LAG + 0.5 * me.step + DRIVE_LAG * max(0.0, me.acceleration) / scene.max_braking
    gently = at_once + time_lost_to_comfort(me, scene, config)
    needed = braking_needed(gap, me.speed, speed, braking, at_once)
    scene.urgency = max(scene.urgency, needed)
    scene.threat = max(scene.threat, braking_needed(gap, me.speed, speed, braking, gently))
    return needed


@inner
def note_leader(me: Senses, track: Track, scene: Scene, config: Config) -> float:
    gap = gap_to(me, track) - LAST_INCH
    return _note_threat(me, gap, max(0.0, track.vx), max(0.0, -track.ax), scene, config)


@inner
def stop_within(me: Senses, gap: float, short: float, spare: float, scene: Scene, config: Config) -> None:
    """Come to rest `short` of a point: on a steady braking curve, which ends in a definite stop."""
    _note_threat(me, gap - spare, 0.0, 0.0, scene, config)
    room = gap - short
    steady = me.speed * me.speed / (2 * max(room - 0.25 * me.speed, 0.1 * me.speed, 0.01))
    ordinary = min(config.braking, 0.6 * scene.max_braking)
    if room < 0.5 and me.speed < 0.3:
        demand = -0.5
    elif steady > 0.75 * ordinary:
        demand = -steady
    else:
        demand = 2 * config.speed_gain * (stopping_speed(room, 0.75 * ordinary, 0.25) - me.speed) - steady
    scene.demand = min(scene.demand, demand)


@inner
def slow_within(me: Senses, room: float, speed: float, scene: Scene, config: Config) -> None:
    """Come down to a speed within a distance, at half its ordinary braking."""
    speed = math.sqrt(speed * speed + config.braking * max(0.0, room))
    scene.demand = min(scene.demand, max(-config.braking, config.speed_gain * (speed - me.speed)))


@inner
def time_to_pass(me: Senses, distance: float, closing: float) -> float:
    """The time to gain a distance, allowing for the braking that is already under way."""
    closing += min(0.0, me.acceleration)
    return distance / closing if closing > 0.1 else math.inf
