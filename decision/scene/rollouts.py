"""The two ways out of the passing lane, driven in thought: finishing the pass, and aborting it."""

import math
from typing import NamedTuple

from passlane.decision.config import Config
from passlane.decision.kinematics import gap_to, lane_y, settling_speed, sideways_limit, time_to_shift
from passlane.decision.mind import Mind, Scene
from passlane.decision.scene.lanes import blocks, is_traffic
from passlane.decision.scene.room import (
    BUMPER,
    COMMITTED,
    ENTERED,
    ENTERING,
    TURNING,
    room_ahead,
    room_behind,
    room_to_slip_in,
    room_to_stay_ahead,
    speed_soon,
)
from passlane.perception.tracks import Senses, Track
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road, clamp
from passlane.simulator.state import NOBODY

INSTANT = 0.2  # s between the points of a rollout
TREND = 2.5  # s for which another's acceleration is expected to last; twice that before it commits itself
BRAKING = 0.4  # m/s², from which somebody ahead is expected to come to a stop
FALLING_BACK = 10.0  # m/s slower than the leader, at most, in an abort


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
        travelled, its_speed = _foresee(
            track, time, 2 * trend(scene) if track.ax > 0 else TREND * scene.astray
        )
        lead = x - me.half_x - (track.x + track.half_x + travelled)
        if lead < room_behind(speed, speed, its_speed, caution, config):
            wanted = clamp(config.speed_gain * (top - speed), -config.braking, limit)
            acceleration += clamp(wanted - acceleration, -change, change)
            speed = max(0.0, speed + acceleration * INSTANT)
            x, time = x + speed * INSTANT, time + INSTANT
            continue
        if beyond == NOBODY:
            break
        ahead = tracks[beyond]
        travelled, its_speed = _foresee(ahead, time, math.inf if ahead.ax < -BRAKING else 0.0)
        room = gap_to(me, ahead) + travelled - x
        if room >= room_ahead(road, speed, speed_soon(ahead, its_speed), caution, config) + BUMPER * caution:
            break
        if not is_traffic(ahead):
            time = config.pass_timeout
        target, beyond, passed = beyond, _next_in_lane(me, tracks, beyond, 1, home_y, config), passed + 1
    intrusion, inwards = (me.y, -me.vy) if time == 0 else (0.5 * road.lane_width, 0.0)
    back = time_to_shift(road, config, intrusion + 0.5 * me.width, inwards)
    return WayOut(time + back, x + max(speed, min(top, speed + 1.0)) * back, speed, passed)


@inner
def abort(road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config) -> WayOut:
    """Drop back to the nearest gap that will take it, and steer in. Sets the speed with which to begin."""
    outwards = max(0.0, me.vy)
    intrusion = me.y + me.half_y + outwards * (0.4 + 0.5 * outwards / sideways_limit(road, config))
    if intrusion <= 0:
        return WayOut(0.0, 0.0, me.speed, 0)
    row, slack = _gap_to_drop_into(road, me, tracks, lane_y(road, mind.home), scene, config)
    time, x, speed, acceleration = 0.0, 0.0, me.speed, me.acceleration
    change = config.jerk * INSTANT
    while row != NOBODY:
        track = tracks[row]
        travelled, its_speed = _foresee(track, time, math.inf if track.ax < -BRAKING else TREND)
        gap = gap_to(me, track) + travelled - x
        needs = room_to_slip_in(road, speed, its_speed, intrusion)
        # It falls back only as fast as it can make up again before the next one behind is upon it.
        short = max(0.0, room_to_slip_in(road, its_speed, its_speed, intrusion) + 1.0 - gap)
        falling = min(
            FALLING_BACK, 0.5 * slack / ENTERING + math.sqrt(0.6 * config.pass_acceleration * short)
        )
        if gap >= needs * (ENTERED if scene.entering else 1.0):
            if time == 0:  # there is room already, and it must not use that up
                scene.abort_speed = its_speed + max(0.0, gap - needs) / ENTERING
            break
        rising = TREND * max(0.0, track.ax) * (falling < FALLING_BACK or its_speed < FALLING_BACK)
        wanted = max(0.0, its_speed + rising - falling)
        if time == 0:
            scene.abort_speed = wanted
        if time > config.pass_timeout:  # it cannot get behind this one, so waiting would trap it
            scene.abort_speed = math.inf if track.x < 0 else scene.abort_speed
            break
        wanted = clamp(
            2 * config.speed_gain * (wanted - settling_speed(speed, acceleration, config)),
            -scene.max_braking,
            config.pass_acceleration,
        )
        acceleration += clamp(wanted - acceleration, -change, change)
        speed = max(0.0, speed + acceleration * INSTANT)
        x, time = x + speed * INSTANT, time + INSTANT
    back = time_to_shift(road, config, intrusion, 0.0 if time > 0 else max(0.0, -me.vy))
    # It cannot move sideways on the spot, and when slow it gathers speed at about 1 m/s².
    back = max(back, math.sqrt(speed * speed + 2 * TURNING * intrusion) - speed)
    return WayOut(time + back, x + speed * back, speed, 0)


@inner
def _gap_to_drop_into(
    road: Road, me: Senses, tracks: Table, y: float, scene: Scene, config: Config
) -> tuple[int, float]:
    """The track to get behind, and how much longer the gap there is than it needs."""
    behind, row = NOBODY, _next_in_lane(me, tracks, -1, 1, y, config)
    while row != NOBODY:
        lead = -tracks[row].x - tracks[row].half_x - me.half_x
        if lead < room_to_stay_ahead(me, tracks[row], scene.entry_time, scene.entering):
            break
        behind, row = row, _next_in_lane(me, tracks, row, 1, y, config)
    while row != NOBODY and behind != NOBODY:
        ahead, follower = tracks[row], tracks[behind]
        length = ahead.x - ahead.half_x - follower.x - follower.half_x
        length -= ENTERING * max(0.0, follower.vx - ahead.vx)
        slack = length - room_to_slip_in(road, ahead.vx, ahead.vx, road.lane_width) - me.length - 2 * BUMPER
        if slack > 0:
            return row, slack
        row, behind = behind, _next_in_lane(me, tracks, behind, -1, y, config)
    return row, math.inf


@inner
def _foresee(track: Track, time: float, lasting: float) -> tuple[float, float]:
    """How far another has gone after a time, and its speed, if its acceleration lasts so long."""
    changing = min(time, lasting)
    if track.ax * track.vx < 0:
        changing = min(changing, -track.vx / track.ax)
    speed = track.vx + track.ax * changing
    return speed * time - 0.5 * track.ax * changing * changing, speed


@inner
def _next_in_lane(me: Senses, tracks: Table, row: int, way: int, y: float, config: Config) -> int:
    row += way
    while 0 <= row < me.tracks:
        if blocks(me, tracks[row], y, config):
            return row
        row += way
    return NOBODY
