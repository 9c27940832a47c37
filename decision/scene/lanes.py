"""The scene's second level: who is in which lane, and the gaps between them."""

import math

from passlane.decision.config import Config
from passlane.decision.kinematics import gap_to, lane_y, tighten
from passlane.decision.mind import PASS, PULL_OUT, RETURN, Gap, Mind, Scene
from passlane.perception.tracks import Senses, Track
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road
from passlane.simulator.state import CYCLIST, NOBODY, PEDESTRIAN

BUMPER = 2.0  # m that it keeps from anyone, whatever the speeds
MERGE_BRAKING = 2.5  # m/s² that it accepts on entering a lane behind somebody slower
COMMITTED = 0.45  # share of the usual gaps that it settles for once a manoeuvre has begun
STROLLING = 0.4  # m/s along the road, from which a person in a lane is traffic to follow or pass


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
    return track.vx > -0.5


@inner
def room_behind(speed: float, follower: float, caution: float, config: Config) -> float:
    """The gap that it must leave to a follower, who may never brake, when it starts to move in front."""
    if follower > speed:
        return BUMPER + caution * (
            config.merge_time_gap * follower + config.closing_time * (follower - speed)
        )
    # It goes on gaining for the second that it takes to reach the lane.
    return BUMPER + max(0.0, caution * config.merge_time_gap * follower - (speed - follower))


@inner
def room_ahead(road: Road, speed: float, leader: float, caution: float, config: Config) -> float:
    closing = max(0.0, speed - leader)
    braking = min(MERGE_BRAKING, 0.45 * road.grip)
    return BUMPER + caution * (config.merge_time_gap * speed + closing) + closing * closing / (2 * braking)


@inner
def survey_lanes(road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config) -> None:
    _find_leader(road, me, tracks, mind, scene, config)
    moving_out = mind.behaviour == PULL_OUT or mind.behaviour == PASS
    _survey(
        road,
        me,
        tracks,
        mind.home + 1,
        COMMITTED if moving_out else 1.0,
        scene.ahead_out,
        scene.behind_out,
        config,
    )
    # When it is not passing, the lane to return to is the next towards the kerb.
    lane = mind.home if scene.astray else mind.home - 1
    pressed = scene.two_way and scene.oncoming_gap - scene.pass_time < config.abort_margin
    caution = COMMITTED if mind.behaviour == RETURN or (scene.astray and pressed) else 1.0
    _survey(road, me, tracks, lane, caution, scene.ahead_home, scene.behind_home, config)

    scene.speed_gain, scene.free_time = scene.pass_speed - scene.leader_speed, math.inf
    scene.past_target, scene.beside_home.has, scene.beside_home.needs = math.inf, math.inf, 0.0
    for row in range(me.tracks):
        track = tracks[row]
        gap = abs(track.x) - track.half_x - me.half_x
        if blocks(me, track, lane_y(road, lane), config):
            if track.serial == mind.target:
                scene.past_target = -track.x - track.half_x - me.half_x
            closing = max(0.0, me.speed - track.vx if track.x > 0 else track.vx - me.speed)
            needs = closing * closing / (1.6 * road.grip) + 0.3 * closing if track.x > 0 else 2.0 * closing
            tighten(scene.beside_home, gap, 1.0 + needs)
            held_to = (
                scene.cruise_speed
                if scene.astray or scene.leader_gap > scene.leader_reach
                else min(scene.cruise_speed, scene.leader_speed + 2 * config.min_speed_gain)
            )
            if track.x > 0 and track.vx < held_to - config.min_speed_gain:
                following = scene.time_gap * scene.cruise_speed
                scene.free_time = min(scene.free_time, (gap - following) / (scene.cruise_speed - track.vx))
        if track.x > 0 and not scene.two_way and blocks(me, track, lane_y(road, mind.home + 1), config):
            # Room ahead in the other lane is worth speed, since it can be used up over some seconds.
            extra = max(0.0, gap - scene.leader_gap) / config.return_horizon
            scene.speed_gain = min(scene.speed_gain, track.vx + extra - scene.leader_speed)


@inner
def _find_leader(road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config) -> None:
    """The nearest traffic ahead. During a pass on a one-way road that is in the lane that it has moved to."""
    lane = scene.lane if mind.behaviour == PASS and not scene.two_way else mind.home
    scene.leader, scene.leader_gap, scene.leader_speed = NOBODY, math.inf, scene.cruise_speed
    for row in range(me.tracks):
        track = tracks[row]
        if track.x > 0 and is_traffic(track) and blocks(me, track, lane_y(road, lane), config):
            scene.leader, scene.leader_gap, scene.leader_speed = row, gap_to(me, track), max(0.0, track.vx)
            break
    closing = max(0.0, me.speed - scene.leader_speed)
    scene.leader_reach = config.steering_gap + 4.0 + (scene.time_gap + 0.4) * me.speed + 4.0 * closing
    scene.steering_room = scene.leader_gap + scene.leader_speed
    serial = tracks[scene.leader].serial if scene.leader_gap <= 1.5 * scene.leader_reach else NOBODY
    mind.following_time = mind.following_time + me.step if serial == mind.leader and serial != NOBODY else 0.0
    mind.leader = serial
    if mind.behaviour < PULL_OUT and not scene.astray:
        mind.target = serial


@inner
def _survey(
    road: Road, me: Senses, tracks: Table, lane: int, caution: float, ahead: Gap, behind: Gap, config: Config
) -> None:
    """The tightest gaps ahead and behind in a lane that it might enter."""
    ahead.has, ahead.needs, behind.has, behind.needs = math.inf, 0.0, math.inf, 0.0
    y = lane_y(road, lane)
    for row in range(me.tracks):
        track = tracks[row]
        if not blocks(me, track, y, config):
            continue
        gap = abs(track.x) - track.half_x - me.half_x
        if track.vx < -0.5 and lane >= road.lanes:  # the plan of the pass deals with those still to come
            if track.x < 0:
                tighten(ahead, gap, 0.0)
        elif track.x > 0:
            tighten(ahead, gap, room_ahead(road, me.speed, track.vx + min(0.0, track.ax), caution, config))
        else:
            tighten(behind, gap, room_behind(me.speed, track.vx + max(0.0, track.ax), caution, config))
