"""The plan of a pass, rolled out afresh each tick, and of the abort that could replace it."""

import math

from passlane.decision.config import Config
from passlane.decision.kinematics import gap_to, lane_y, sideways_limit, tighten, time_to_shift
from passlane.decision.mind import PULL_OUT, Mind, Scene
from passlane.decision.scene.lanes import BUMPER, COMMITTED, blocks, is_traffic, room_ahead, room_behind
from passlane.perception.tracks import Senses, Track
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road, clamp, find_section, sight_at
from passlane.simulator.state import NOBODY, OBSTACLE, PARKED

INSTANT = 0.2  # s between the points of a rollout
TREND = 2.5  # s for which another's acceleration is expected to last
SLOTTING = 5.0  # m/s faster than the leader, at which a short gap in a queue can still be taken
LANE_CHANGE = 4.0  # s
HORIZON = 30.0  # s; an oncoming vehicle farther off is as good as none
TURNING = 2.5  # m forwards per metre sideways, at walking pace


@inner
def plan_pass(
    road: Road, sections: Table, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config
) -> None:
    scene.oncoming_gap = scene.abort_spare = scene.abort_cost = math.inf
    scene.oncoming_next, scene.planned_speed, scene.pass_cost = HORIZON, scene.pass_speed, 0.0
    scene.sight.has, scene.sight.needs = me.sight, 0.0
    scene.pass_time, scene.pass_distance = 0.0, LANE_CHANGE * me.speed
    target = _target(road, me, tracks, mind, config)
    scene.marking_gap = _marking_gap(
        sections, me, scene, target != NOBODY and tracks[target].kind in (PARKED, OBSTACLE)
    )
    if not scene.two_way:
        # A lane change is given up only before the line, and only while its own lane is still open.
        scene.pass_cost = max(0.0, lane_y(road, mind.home + 1) - me.y)
        if scene.beside_home.has >= scene.beside_home.needs:
            scene.abort_cost = abs(me.y - lane_y(road, mind.home))
    elif target != NOBODY or scene.astray:
        _plan_in_oncoming_lane(road, sections, me, tracks, target, mind, scene, config)


@inner
def _target(road: Road, me: Senses, tracks: Table, mind: Mind, config: Config) -> int:
    """The track that it is passing or would pass. If that has gone, the next that it is not yet past."""
    found = NOBODY
    for row in range(me.tracks):
        track = tracks[row]
        if is_traffic(track) and blocks(me, track, lane_y(road, mind.home), config):
            if track.serial == mind.target:
                return row
            if (
                found == NOBODY
                and mind.behaviour >= PULL_OUT
                and track.x + track.half_x > -me.half_x
                and gap_to(me, track) < 2 * BUMPER
            ):
                found = row
    return found


@inner
def _marking_gap(sections: Table, me: Senses, scene: Scene, fixture: bool) -> float:
    """Passing ends at a solid line, a light, a stop sign or, unless it is of a fixture, a crosswalk."""
    section = sections[me.section]
    if section.no_passing or (sections[max(0, me.section - 1)].no_passing and me.s - me.half_x < section.s):
        return 0.0
    end, row = section.forward.solid_s, section.forward.control
    while scene.two_way and row != NOBODY and sections[row].s < end:
        if sections[row].light or sections[row].stop_sign or not fixture:
            end = sections[row].s - sections[row].setback
        row = sections[row].forward.control
    return max(0.0, end - me.s - me.half_x)


@inner
def _plan_in_oncoming_lane(
    road: Road,
    sections: Table,
    me: Senses,
    tracks: Table,
    target: int,
    mind: Mind,
    scene: Scene,
    config: Config,
) -> None:
    margin = config.abort_margin if scene.astray else config.oncoming_margin
    top = scene.pass_speed
    row = me.section
    while row < road.sections and sections[row].s < me.s + 10.0 * top:
        top, row = min(top, sections[row].advised_speed), row + 1
    time, distance, speed, passed = _roll_out(road, me, tracks, target, top, mind, scene, config)
    if passed > 1 and tracks[target].vx + SLOTTING < top:
        # Flat out it would have to take the whole queue. If that will not do, try for a gap in it.
        spare = _spare(road, me, tracks, time, distance, speed, config)
        if spare < margin or distance > scene.marking_gap or distance + time * top > me.sight:
            slower = _roll_out(road, me, tracks, target, tracks[target].vx + SLOTTING, mind, scene, config)
            if slower[0] < time:
                time, distance, speed, passed = slower
                top = tracks[target].vx + SLOTTING
    scene.pass_time, scene.pass_distance, scene.planned_speed = time, distance, top
    scene.oncoming_gap = time + _spare(road, me, tracks, time, distance, speed, config)

    # Unseen road may hold a car at the limit. The pass must be safe from it while it can still be aborted.
    limit = sections[me.section].speed_limit
    exposed = min(1.0, config.commit_time / time) if passed <= 1 and time > 0 else 1.0
    committed_s = me.s + distance * (1 - exposed)
    scene.sight.has = min(
        me.sight, sight_at(sections[find_section(road, sections, committed_s, me.section)], committed_s)
    )
    scene.sight.needs = exposed * (distance + limit * time) + (margin - 1.0) * (speed + limit)
    scene.pass_cost = distance + limit * time if time < config.pass_timeout else math.inf

    abort_time, abort_distance, abort_speed = _roll_back(road, me, tracks, mind, scene, config)
    scene.abort_cost = abort_distance + limit * abort_time
    if abort_time > 0:
        scene.abort_spare = _spare(road, me, tracks, abort_time, abort_distance, abort_speed, config)
    for row in range(me.tracks):
        track = tracks[row]
        if not blocks(me, track, lane_y(road, road.lanes), config):
            continue
        if track.x < 0 and track.vx > 0.5:  # somebody else is passing, and may never brake
            gap = -track.x - track.half_x - me.half_x
            tighten(scene.behind_out, gap, BUMPER + (track.vx + max(0.0, track.ax)) * time - distance)
            if gap + abort_distance - track.vx * abort_time < BUMPER:
                scene.abort_cost = math.inf
        elif track.x > 0 and track.vx < 0.5:
            meeting = gap_to(me, track) / max(me.speed - track.vx, 0.1)
            if meeting > config.anticipation or track.vx > -0.5:
                scene.oncoming_next = min(scene.oncoming_next, max(0.0, meeting))


@inner
def _expected_speed(track: Track) -> float:
    """Traffic that is gaining speed is expected to go on gaining; traffic that is slowing, to stop doing so."""
    return max(0.0, track.vx + TREND * max(0.0, track.ax))


@inner
def _next_in_lane(me: Senses, tracks: Table, row: int, way: int, y: float, config: Config) -> int:
    row += way
    while 0 <= row < me.tracks:
        if blocks(me, tracks[row], y, config):
            return row
        row += way
    return NOBODY


@inner
def _roll_out(
    road: Road, me: Senses, tracks: Table, target: int, top: float, mind: Mind, scene: Scene, config: Config
) -> tuple[float, float, float, int]:
    """Drive the pass in thought: the time, distance and speed on leaving the oncoming lane, and vehicles passed."""
    home_y = lane_y(road, mind.home)
    caution = COMMITTED if scene.astray else 1.0
    time, x, speed, acceleration, passed = 0.0, 0.0, me.speed, me.acceleration, 1
    limit = min(config.pass_acceleration, 0.4 * road.grip)
    beyond = NOBODY if target == NOBODY else _next_in_lane(me, tracks, target, 1, home_y, config)
    while target != NOBODY and time < config.pass_timeout:
        track = tracks[target]
        lead = x - me.half_x - (track.x + track.half_x + _expected_speed(track) * time)
        if lead >= room_behind(speed, _expected_speed(track), caution, config):
            if beyond == NOBODY:
                break
            ahead = tracks[beyond]
            ahead_speed = max(min(0.0, ahead.vx), ahead.vx + TREND * min(0.0, ahead.ax))
            if (
                gap_to(me, ahead) + ahead_speed * time - x
                >= room_ahead(road, speed, ahead_speed, caution, config) + 2 * caution
            ):
                break
            if not is_traffic(ahead):
                time = config.pass_timeout
            target, beyond, passed = beyond, _next_in_lane(me, tracks, beyond, 1, home_y, config), passed + 1
            continue
        wanted = clamp(config.speed_gain * (top - speed), -config.braking, limit)
        acceleration += clamp(
            wanted - acceleration, -0.7 * config.jerk * INSTANT, 0.7 * config.jerk * INSTANT
        )
        speed = max(0.0, speed + acceleration * INSTANT)
        x += speed * INSTANT
        time += INSTANT
    intrusion, inwards = (me.y, -me.vy) if time == 0 else (0.5 * road.lane_width, 0.0)
    back = time_to_shift(road, config, intrusion + 0.5 * me.width, inwards)
    return time + back, x + max(speed, min(top, speed + 1.0)) * back, speed, passed


@inner
def _roll_back(
    road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config
) -> tuple[float, float, float]:
    """The same for an abort: brake until there is a gap beside it, then steer in."""
    outwards = max(0.0, me.vy)
    intrusion = me.y + me.half_y + outwards * (0.4 + 0.5 * outwards / sideways_limit(road, config))
    if intrusion <= 0:
        return 0.0, 0.0, me.speed
    home_y = lane_y(road, mind.home)
    row = _next_in_lane(me, tracks, -1, 1, home_y, config)
    while row != NOBODY and tracks[row].x + tracks[row].half_x < -me.half_x - BUMPER:
        row = _next_in_lane(me, tracks, row, 1, home_y, config)
    time, x, speed, acceleration = 0.0, 0.0, me.speed, me.acceleration
    while row != NOBODY:
        track = tracks[row]
        slowing = min(time, TREND, max(0.0, track.vx) / max(1e-9, -track.ax)) if track.ax < 0 else 0.0
        its_speed = track.vx + track.ax * slowing
        gap = gap_to(me, track) + its_speed * time - 0.5 * track.ax * slowing * slowing - x
        closing = max(0.0, speed - its_speed)
        steering = TURNING * intrusion if its_speed < 2.0 else 0.0  # it cannot move sideways on the spot
        if gap >= 1.0 + max(steering, closing * closing / (2 * scene.max_braking)):
            behind = _next_in_lane(me, tracks, row, -1, home_y, config)
            if (
                behind == NOBODY
                or x - me.half_x - tracks[behind].x - tracks[behind].half_x - tracks[behind].vx * time >= 1.0
            ):
                break
            row = behind
            continue
        if time > config.pass_timeout:
            return config.pass_timeout, math.inf, speed
        acceleration = max(-scene.max_braking, acceleration - config.jerk * INSTANT)
        speed = max(0.0, speed + acceleration * INSTANT)
        x += speed * INSTANT
        time += INSTANT
    back = time_to_shift(road, config, intrusion, 0.0 if time > 0 else max(0.0, -me.vy))
    return time + back, x + speed * back, speed


@inner
def _spare(
    road: Road, me: Senses, tracks: Table, time: float, distance: float, speed: float, config: Config
) -> float:
    """The seconds left before it meets anybody in an oncoming lane, on leaving that after a time and distance."""
    spare = math.inf
    for row in range(me.tracks):
        track = tracks[row]
        # With several oncoming lanes, a vehicle in any of them may move into the nearest.
        oncoming = track.vx < -0.5 and track.y > 0
        if track.x + track.half_x > -me.half_x and (
            oncoming or blocks(me, track, lane_y(road, road.lanes), config)
        ):
            towards = -track.vx + TREND * max(0.0, -track.ax)
            if speed + towards > 0.5:
                spare = min(spare, (gap_to(me, track) - distance - towards * time) / (speed + towards))
    return spare
