"""The scene's second level: who is in which lane, and the gaps between them."""

import math

from passlane.decision.config import Config
from passlane.decision.kinematics import gap_to, lane_y, tighten, time_to_shift
from passlane.decision.mind import PASS, PULL_OUT, Gap, Mind, Scene
from passlane.decision.scene.room import (
    BUMPER,
    COMMITTED,
    ENTERED,
    room_ahead,
    room_behind,
    room_to_dive_in,
    room_to_slip_in,
    room_to_stay_ahead,
    speed_soon,
)
from passlane.perception.tracks import Senses, Track
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road
from passlane.simulator.state import CYCLIST, NOBODY, PEDESTRIAN

STROLLING = 0.4  # m/s along the road, from which a person in a lane is traffic to follow or pass
GATHERING = 8.0  # s for which a leader's acceleration is credited to it
ONCOMING = -0.5  # m/s; whatever is slower than this is coming the other way


@inner
def clearance(track: Track, config: Config) -> float:
    if track.kind == CYCLIST or (track.kind == PEDESTRIAN and track.vx > STROLLING):
        return config.cyclist_clearance
    return config.side_clearance


@inner
def blocks(me: Senses, track: Track, y: float, config: Config) -> bool:
    """Whether something is, or is about to be, in the way of the ego if it drove along offset y."""
    reach = 0.5 * me.width + clearance(track, config)
    return track.low_y < y + reach and track.high_y > y - reach


@inner
def is_traffic(track: Track) -> bool:
    """Whether it can be followed and passed: not oncoming, and not somebody standing or crossing."""
    if track.kind == PEDESTRIAN:
        return track.vx > STROLLING and abs(track.vy) < 0.3
    return track.vx > ONCOMING


@inner
def survey_lanes(road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config) -> None:
    _find_leader(road, me, tracks, mind, scene, config)
    _weigh_passing_lane(road, me, tracks, mind, scene, config)
    caution = COMMITTED if mind.behaviour == PULL_OUT or mind.behaviour == PASS else 1.0
    _survey(
        road, me, tracks, mind.home + 1, scene.out_speed, caution, scene.ahead_out, scene.behind_out, config
    )

    # When it is not passing, the lane to return to is the next towards the kerb.
    lane = mind.home if scene.astray else mind.home - 1
    _weigh_home_lane(road, me, tracks, lane, mind, scene, config)
    # The usual, wider gaps are a courtesy, kept while nobody is coming and no gap is about to be missed.
    pressed = scene.chased < config.closing_time
    if pressed or (scene.two_way and scene.astray):
        _survey(road, me, tracks, lane, me.speed, COMMITTED, scene.ahead_home, scene.behind_home, config)
        pressed |= scene.oncoming_gap - scene.pass_time < 2 * config.oncoming_margin
        pressed |= scene.marking_gap < scene.pass_distance + 2 * me.speed
        pressed |= scene.raced or scene.ahead_home.has < scene.ahead_home.needs + 2 * me.speed
    if not pressed:
        _survey(road, me, tracks, lane, me.speed, 1.0, scene.ahead_home, scene.behind_home, config)
    elif scene.raced:
        scene.behind_home.needs = min(scene.behind_home.needs, BUMPER)  # and there is room_beside


@inner
def _find_leader(road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config) -> None:
    """The nearest traffic ahead. During a pass on a one-way road that is in the lane that it has moved to."""
    y = lane_y(road, scene.lane if mind.behaviour == PASS and not scene.two_way else mind.home)
    scene.leader, scene.leader_gap, scene.leader_speed = NOBODY, math.inf, scene.cruise_speed
    scene.chased = math.inf
    for row in range(me.tracks):
        track = tracks[row]
        # One that is swinging in behind counts already, but one that is pulling out only once it is out.
        swinging_in = scene.lane == mind.home and track.drift < 0 and track.low_y < me.y < track.y
        if (
            track.x < 0
            and track.vx > me.speed
            and (swinging_in or abs(track.y - me.y) < track.half_y + me.half_y)
        ):
            scene.chased = min(scene.chased, (-track.x - track.half_x - me.half_x) / (track.vx - me.speed))
        if track.x > 0 and is_traffic(track) and blocks(me, track, y, config):
            scene.leader, scene.leader_gap, scene.leader_speed = row, gap_to(me, track), max(0.0, track.vx)
            break
    closing = max(0.0, me.speed - scene.leader_speed)
    scene.leader_reach = config.steering_gap + 4.0 + (scene.time_gap + 0.4) * me.speed + 4.0 * closing
    if me.occludes:  # it may be hanging back to see past
        scene.leader_reach += max(0.0, 28.0 - 2.0 * me.speed)
    serial = tracks[scene.leader].serial if scene.leader_gap <= 1.5 * scene.leader_reach else NOBODY
    same = serial == mind.leader and serial != NOBODY
    mind.leader, mind.following_time = serial, mind.following_time + me.step if same else 0.0
    if not scene.astray:
        mind.target = serial


@inner
def _weigh_passing_lane(
    road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config
) -> None:
    """How much faster it could go there. Room ahead is worth speed, since it can be used up."""
    speed = scene.cruise_speed
    for row in range(0 if scene.two_way else me.tracks):
        track = tracks[row]
        if track.x > 0 and blocks(me, track, lane_y(road, mind.home + 1), config):
            speed = min(
                speed, track.vx + max(0.0, gap_to(me, track) - scene.leader_gap) / config.return_horizon
            )
    # A leader who is gathering speed, as from a light, will not hold it up for long.
    gathering = max(0.0, tracks[scene.leader].ax) if scene.leader != NOBODY else 0.0
    scene.speed_gain = speed - scene.leader_speed - GATHERING * gathering
    scene.out_speed = speed


@inner
def _weigh_home_lane(
    road: Road, me: Senses, tracks: Table, lane: int, mind: Mind, scene: Scene, config: Config
) -> None:
    """Whether it is past its target, whether it can get in at all, and how long the lane stays free."""
    scene.free_time = scene.past_target = scene.beside_home.has = math.inf
    scene.beside_home.needs = 0.0
    sideways = me.y + me.half_y - lane_y(road, lane) - 0.5 * road.lane_width
    scene.entry_time = 0.3 + time_to_shift(road, config, sideways, -me.vy)
    scene.entering, scene.raced = scene.astray and mind.drive.lane == lane, False
    held_to = scene.cruise_speed - config.min_speed_gain
    if scene.leader_gap <= scene.leader_reach and not scene.astray:
        held_to = min(held_to, max(me.speed, scene.leader_speed + config.min_speed_gain))
    for row in range(me.tracks):
        track = tracks[row]
        if not blocks(me, track, lane_y(road, lane), config):
            continue
        gap = abs(track.x) - track.half_x - me.half_x
        if track.serial == mind.target:
            scene.past_target = -track.x - track.half_x - me.half_x
        if track.x <= 0:
            tighten(scene.beside_home, gap, room_to_stay_ahead(me, track, scene.entry_time, scene.entering))
            scene.raced |= track.serial == mind.target and (track.ax > 0.3 or track.vx > me.speed - 1.0)
            continue
        share = ENTERED if scene.entering else 1.0
        needs = share * room_to_slip_in(road, me.speed, track.vx, sideways)
        if mind.fleeing:
            needs = min(needs, share * room_to_dive_in(road, me.speed, track, sideways))
        tighten(scene.beside_home, gap, needs)
        if track.vx < held_to:
            free = (gap - scene.time_gap * scene.cruise_speed) / (scene.cruise_speed - track.vx)
            scene.free_time = min(scene.free_time, free)


@inner
def _survey(
    road: Road,
    me: Senses,
    tracks: Table,
    lane: int,
    top: float,
    caution: float,
    ahead: Gap,
    behind: Gap,
    config: Config,
) -> None:
    """The tightest gaps ahead and behind in a lane that it might enter, and drive in at up to `top`."""
    ahead.has, ahead.needs, behind.has, behind.needs = math.inf, 0.0, math.inf, 0.0
    for row in range(me.tracks):
        track = tracks[row]
        if not blocks(me, track, lane_y(road, lane), config):
            continue
        gap = abs(track.x) - track.half_x - me.half_x
        if track.vx < ONCOMING and lane >= road.lanes:  # the plan of the pass deals with those still to come
            if track.x < 0:
                tighten(ahead, gap, 0.0)
        elif track.x > 0:
            tighten(ahead, gap, room_ahead(road, me.speed, speed_soon(track, track.vx), caution, config))
        else:
            tighten(behind, gap, room_behind(me.speed, top, track.vx + max(0.0, track.ax), caution, config))
