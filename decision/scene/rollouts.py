"""The two ways out of the passing lane, driven in thought: finishing the pass, and aborting it."""

import math
from typing import NamedTuple

from passlane.decision.config import Config
from passlane.decision.kinematics import gap_to, lane_y, safe_gap, sideways_limit, time_to_shift
from passlane.decision.mind import Mind, Scene
from passlane.decision.scene.lanes import BUMPER, COMMITTED, blocks, is_traffic, room_ahead, room_behind
from passlane.perception.tracks import Senses
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road, clamp
from passlane.simulator.state import NOBODY

INSTANT = 0.2  # s between the points of a rollout
TREND = 2.5  # s for which another's acceleration is expected to last; twice that before it commits itself
HARD_BRAKING = 1.5  # m/s², from which another is expected to come to a stop
TURNING = 2.5  # m forwards per metre sideways, at walking pace


class WayOut(NamedTuple):
    time: float  # s until it is out of the passing lane
    distance: float  # m
    speed: float  # m/s by then
    passed: int  # vehicles


@inner
def trend(scene: Scene) -> float:
    return TREND if scene.astray else 2 * TREND


@inner
def finish(
    road: Road, me: Senses, tracks: Table, target: int, top: float, mind: Mind, scene: Scene, config: Config
) -> WayOut:
    """Speed up to `top` and take the first gap beyond the target. Others are expected to make that harder."""
    home_y = lane_y(road, mind.home)
    caution = COMMITTED if scene.astray else 1.0
    limit, change = min(config.pass_acceleration, 0.4 * road.grip), 0.7 * config.jerk * INSTANT
    time, x, speed, acceleration, passed = 0.0, 0.0, me.speed, me.acceleration, 1
    beyond = NOBODY if target == NOBODY else _next_in_lane(me, tracks, target, 1, home_y, config)
    while target != NOBODY and time < config.pass_timeout:
        track = tracks[target]
        its_speed = max(0.0, track.vx + trend(scene) * max(0.0, track.ax))
        lead = x - me.half_x - (track.x + track.half_x + its_speed * time)
        if lead < room_behind(speed, speed, its_speed, caution, config):
            wanted = clamp(config.speed_gain * (top - speed), -config.braking, limit)
            acceleration += clamp(wanted - acceleration, -change, change)
            speed = max(0.0, speed + acceleration * INSTANT)
            x, time = x + speed * INSTANT, time + INSTANT
            continue
        if beyond == NOBODY:
            break
        ahead = tracks[beyond]
        its_speed = max(min(0.0, ahead.vx), ahead.vx + TREND * min(0.0, ahead.ax))
        room = gap_to(me, ahead) + its_speed * time - x
        if room >= room_ahead(road, speed, its_speed, caution, config) + BUMPER * caution:
            break
        if not is_traffic(ahead):
            time = config.pass_timeout
        target, beyond, passed = beyond, _next_in_lane(me, tracks, beyond, 1, home_y, config), passed + 1
    intrusion, inwards = (me.y, -me.vy) if time == 0 else (0.5 * road.lane_width, 0.0)
    back = time_to_shift(road, config, intrusion + 0.5 * me.width, inwards)
    return WayOut(time + back, x + max(speed, min(top, speed + 1.0)) * back, speed, passed)


@inner
def abort(road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config) -> WayOut:
    """Brake until there is a gap beside it, and then steer in."""
    outwards = max(0.0, me.vy)
    intrusion = me.y + me.half_y + outwards * (0.4 + 0.5 * outwards / sideways_limit(road, config))
    if intrusion <= 0:
        return WayOut(0.0, 0.0, me.speed, 0)
    home_y = lane_y(road, mind.home)
    row = _next_in_lane(me, tracks, -1, 1, home_y, config)
    while row != NOBODY and tracks[row].x + tracks[row].half_x < -me.half_x - BUMPER:
        row = _next_in_lane(me, tracks, row, 1, home_y, config)
    time, x, speed, acceleration = 0.0, 0.0, me.speed, me.acceleration
    while row != NOBODY:
        track = tracks[row]
        braking = max(0.0, -track.ax)
        slowing = min(
            time if braking > HARD_BRAKING else min(time, TREND), max(0.0, track.vx) / (braking + 1e-9)
        )
        its_speed = track.vx - braking * slowing
        gap = gap_to(me, track) + its_speed * time + 0.5 * braking * slowing * slowing - x
        steering = (
            1.0 + TURNING * intrusion if its_speed < 2.0 else 0.0
        )  # it cannot move sideways on the spot
        if gap < max(steering, safe_gap(road, speed, its_speed)):
            if time > config.pass_timeout:
                return WayOut(time, math.inf, speed, 0)
            acceleration = max(-scene.max_braking, acceleration - config.jerk * INSTANT)
            speed = max(0.0, speed + acceleration * INSTANT)
            x, time = x + speed * INSTANT, time + INSTANT
            continue
        # If the next one back has closed up, there is no gap here, and it must drop behind that too.
        row = _next_in_lane(me, tracks, row, -1, home_y, config)
        if (
            row != NOBODY
            and x - me.half_x - tracks[row].x - tracks[row].half_x - tracks[row].vx * time >= 1.0
        ):
            break
    back = time_to_shift(road, config, intrusion, 0.0 if time > 0 else max(0.0, -me.vy))
    return WayOut(time + back, x + speed * back, speed, 0)


@inner
def _next_in_lane(me: Senses, tracks: Table, row: int, way: int, y: float, config: Config) -> int:
    row += way
    while 0 <= row < me.tracks:
        if blocks(me, tracks[row], y, config):
            return row
        row += way
    return NOBODY
