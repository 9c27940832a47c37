"""The second half of a decision: take a transition, and drive as the state says."""

import math

from passlane.decision.config import Config
from passlane.decision.kinematics import settling_speed
from passlane.decision.mind import (
    ABORT,
    EMERGENCY,
    FOLLOW,
    PASS,
    PREPARE,
    PULL_OUT,
    RETURN,
    Mind,
    Scene,
)
from passlane.decision.pedals import press
from passlane.decision.steering import steer
from passlane.perception.tracks import Senses
from passlane.simulator.dynamics import FULL_THROTTLE
from passlane.simulator.jit import inner, kernel
from passlane.simulator.records import Table
from passlane.simulator.road import DRY_GRIP, Road, clamp
from passlane.simulator.state import NOBODY

EASING_JERK = 12.0  # m/s³ with which emergency braking is let off
FLIGHT = 1.2  # times the pass's speed when fleeing; curves and sight still leave it the grip for that


@kernel
def act(
    roads: Table,
    senses: Table,
    minds: Table,
    scenes: Table,
    checks: Table,
    chosen: Table,
    rules: Table,
    configs: Table,
    logs: Table,
    logged_checks: Table,
    controls: Table,
) -> None:
    """Fire each world's chosen rule, if any, and set its controls."""
    config = configs[0]
    for w in range(len(senses)):
        road, me, mind, scene, control = roads[w], senses[w], minds[w], scenes[w], controls[w]
        if not me.running or me.idle or (mind.acted and mind.decided == me.time):
            continue
        mind.acted, mind.decided = True, me.time
        if chosen[w] != NOBODY:
            slot = mind.transitions % logs.shape[1]
            logs[w, slot].time, logs[w, slot].rule = me.time, chosen[w]
            for number in range(checks.shape[1]):
                for side in range(2):
                    logged_checks[w, slot, number, side] = checks[w, number, side]
            rule = rules[chosen[w]]
            _enter(me, mind, scene, rule.destination, rule.behaviour)
        _choose_lane(mind, scene)
        wanted, jerk = choose_acceleration(road, me, mind, scene, config)
        control.pedal = press(me, mind.drive, wanted, jerk, config)
        control.wheel = road.side * steer(road, me, mind.drive, config, _flees(mind))
        control.signal = int(road.side) * _indicator(mind)
        control.emergency = mind.behaviour == EMERGENCY


@inner
def _enter(me: Senses, mind: Mind, scene: Scene, state: int, behaviour: int) -> None:
    if behaviour == RETURN and not scene.astray:
        mind.home, mind.target = max(0, mind.home - 1), NOBODY
    if mind.behaviour >= PREPARE and behaviour < PREPARE:
        mind.rested = me.time if mind.behaviour != PASS else mind.rested
        mind.home = min(scene.lane, mind.home + (not scene.two_way))
    mind.emergencies += behaviour == EMERGENCY and mind.behaviour != EMERGENCY
    mind.aborts += behaviour == ABORT and mind.behaviour != EMERGENCY
    mind.state, mind.behaviour, mind.entered = state, behaviour, me.time
    mind.transitions += 1


@inner
def _choose_lane(mind: Mind, scene: Scene) -> None:
    out = mind.behaviour == PULL_OUT or mind.behaviour == PASS
    if mind.behaviour != RETURN and scene.astray and not out:
        # It never steers into somebody: until there is room beside it, it stays where it is.
        out = scene.beside_home.has < scene.beside_home.needs and scene.lane > mind.home
    mind.drive.lane = mind.home + (out and scene.passing_lanes > 0)
    looking = mind.behaviour == PREPARE or mind.behaviour == FOLLOW
    mind.drive.offset = scene.berth if mind.drive.lane > mind.home else scene.peek * looking


@inner
def choose_acceleration(
    road: Road, me: Senses, mind: Mind, scene: Scene, config: Config
) -> tuple[float, float]:
    """The wanted acceleration, and the jerk with which to reach it."""
    speed, most = scene.cruise_speed, config.acceleration
    if mind.behaviour == PULL_OUT or mind.behaviour == PASS:
        speed, most = scene.planned_speed if scene.two_way else speed, config.pass_acceleration
    elif mind.behaviour == RETURN and scene.two_way:
        speed = max(speed, min(me.speed, scene.pass_speed))
    elif _flees(mind) and scene.intruding:
        speed, most = scene.planned_speed * (1.0 if mind.slotting else FLIGHT), FULL_THROTTLE
    gain, hardest = config.speed_gain, min(config.braking, scene.max_braking)
    giving_up = mind.behaviour == ABORT or (
        mind.behaviour == EMERGENCY and scene.abort_cost <= scene.pass_cost
    )
    if giving_up and scene.astray:
        speed, most = min(speed, scene.abort_speed), config.pass_acceleration
        gain, hardest = 2 * gain, scene.max_braking
        speed -= settling_speed(0.0, me.acceleration, config)
    wanted = clamp(gain * (speed - me.speed), -hardest, min(most, 0.4 * road.grip))
    wanted = max(min(wanted, scene.demand), -scene.max_braking)
    if mind.behaviour != EMERGENCY:
        return wanted, config.jerk
    if scene.threat > 0.6 * scene.max_braking:
        wanted = min(wanted, -min(1.3 * scene.urgency + 0.5, DRY_GRIP))
    elif not scene.astray:
        wanted = min(wanted, 0.0)
    return wanted, math.inf if wanted < mind.drive.acceleration else EASING_JERK


@inner
def _flees(mind: Mind) -> bool:
    return mind.fleeing and mind.behaviour == EMERGENCY


@inner
def _indicator(mind: Mind) -> int:
    if mind.behaviour == PREPARE or mind.behaviour == PULL_OUT:
        return 1
    return -1 if mind.behaviour == RETURN or mind.behaviour == ABORT else 0
