"""What everything in the ego's path, or heading into it, asks of its speed."""

import math

from passlane.agents.idm import desired_gap
from passlane.decision.config import Config
from passlane.decision.kinematics import REFLEX, braking_needed, gap_to, lane_y, stopping_speed, time_to_shift
from passlane.decision.mind import PASS, PREPARE, PULL_OUT, RETURN, Mind, Scene
from passlane.decision.scene.lanes import ONCOMING, blocks, clearance, is_traffic
from passlane.decision.scene.people import heed_person
from passlane.decision.scene.stopping import (
    LAST_INCH,
    LINE_GAP,
    PERSON_GAP,
    note_leader,
    stop_within,
    time_to_pass,
)
from passlane.decision.scene.unseen import LOOKING_GAP, hides_the_road, too_close_to_look
from passlane.perception.tracks import Senses, Track
from passlane.simulator.dynamics import BRAKE_LAG
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import DRY_GRIP, Road, clamp
from passlane.simulator.state import NOBODY, OBSTACLE, PARKED, PEDESTRIAN

SWERVING = 0.5  # m/s sideways from which an oncoming vehicle is taken to be crossing the line
SWERVE = 1.0  # m/s² sideways that a vehicle may add as it cuts in
MINIMUM_RISK = 3.0  # m/s² with which it stops when a sensor has failed; UN R157 allows 4
STEERING_ROOM = 1.0  # of its length, that it needs behind something to steer round it from rest
CREEP = 1.5  # m of room that keeps it rolling at a walk
HEAD_ON = 10.0  # s from meeting somebody on its own line at which it begins to stop
HOPELESS = 1.0  # s too late out of the oncoming lane, which no margin in the plan makes up for
QUEUE = 100.0  # m before a stop line within which a standing vehicle is taken to be queueing


@inner
def scan_path(
    road: Road, sections: Table, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config
) -> None:
    scene.demand = scene.yield_gap = scene.person_gap = math.inf
    scene.urgency = scene.threat = 0.0
    goal_y = lane_y(road, _goal_lane(mind, scene))
    nose_y = me.y + 0.5 * me.length * me.yaw
    for row in range(me.tracks):
        track = tracks[row]
        if track.x + track.half_x < me.half_x - 0.5:  # braking does nothing for what is behind its bumper
            continue
        if track.kind == PEDESTRIAN and not is_traffic(track):
            heed_person(
                road, sections, me, track, min(nose_y, goal_y), max(nose_y, goal_y), mind, scene, config
            )
        elif track.vx < ONCOMING and _keeps_its_side(track) and road.total_lanes > road.lanes:
            # Oncoming and in its own lane, so the plan of the pass deals with it, as long as there is one.
            if scene.astray and _no_way_out(scene) and blocks(me, track, nose_y, config):
                scene.demand = min(scene.demand, -config.braking)
                _face_head_on(me, track, goal_y, scene, config)
        elif blocks(me, track, goal_y, config):
            _heed_vehicle(road, sections, me, track, goal_y, nose_y, mind, scene, config)
        elif blocks(me, track, nose_y, config):
            _leave_behind(road, me, track, goal_y, nose_y, scene, config)
    if me.blind and not scene.astray:
        scene.demand = min(scene.demand, -min(MINIMUM_RISK, scene.max_braking))
    if scene.line != NOBODY:
        stop_within(me, scene.line_gap, LINE_GAP, 0.0, scene, config)


@inner
def _keeps_its_side(track: Track) -> bool:
    # A far, noisy track seems to swerve now and then, so that one is believed only once it is on the line.
    soon = track.y if track.sigma_x > 0 else track.y + track.vy
    swerving = track.drift < 0 and track.vy < -SWERVING and soon < track.half_y and track.sigma_vx < 1.0
    return track.y > 0.5 * track.half_y and not swerving


@inner
def _no_way_out(scene: Scene) -> bool:
    return max(scene.oncoming_gap - scene.pass_time, scene.abort_spare) < -HOPELESS


@inner
def _goal_lane(mind: Mind, scene: Scene) -> int:
    """A lane that has just closed is no threat while it can still stay in the one that it is leaving."""
    if mind.behaviour == PULL_OUT and scene.ahead_out.has < scene.ahead_out.needs:
        return mind.home if scene.abort_cost <= scene.pass_cost else mind.drive.lane
    if mind.behaviour == RETURN and scene.beside_home.has < scene.beside_home.needs:
        return max(scene.lane, mind.home)
    return mind.drive.lane


@inner
def _heed_vehicle(
    road: Road,
    sections: Table,
    me: Senses,
    track: Track,
    goal_y: float,
    nose_y: float,
    mind: Mind,
    scene: Scene,
    config: Config,
) -> None:
    gap = gap_to(me, track)
    if track.vx < ONCOMING:
        _face_head_on(me, track, goal_y, scene, config)
        return
    aside = min(abs(track.y - goal_y), abs(track.y - nose_y)) - track.half_y - 0.5 * me.width
    needed = 0.0
    if aside > 0 and track.drift * (goal_y - track.y) > 0:
        needed = _braking_for_cut_in(road, me, track, aside, scene)
        if needed < 0:
            return
        scene.urgency, scene.threat = max(scene.urgency, needed), max(scene.threat, needed)
    if gap > 2 * LAST_INCH or aside <= 0:
        needed = note_leader(me, track, scene, config)

    if scene.astray and scene.intruding and goal_y < 0:
        # Coming back from the oncoming lane it keeps rolling, whatever its style, until it is in.
        _stay_able_to_stop(road, me, track, scene, config)
        gentle = track.vx + stopping_speed(gap - 2 * LAST_INCH, 0.5 * scene.max_braking, 1.0)
        scene.demand = min(scene.demand, config.speed_gain * (gentle - me.speed))
        if needed > 0.4 * scene.max_braking:
            scene.demand = min(scene.demand, -1.1 * needed)
        return

    line = sections[me.section].forward.control
    queueing = line != NOBODY and sections[line].s < me.s + track.x + QUEUE
    fixture = track.kind == PARKED or track.kind == OBSTACLE
    passable = road.total_lanes > 1 and (fixture or not queueing)
    jam_gap = config.standstill_gap
    if passable:
        jam_gap = max(jam_gap, config.steering_gap - track.vx)
    hidden = scene.two_way and hides_the_road(me, track)
    if passable and hidden:  # it hangs back, where it can see past
        looking = LOOKING_GAP - 3.0 * track.vx
        blinkered = scene.sight.has < scene.sight.needs and scene.peek > 0
        if (
            blinkered and lane_y(road, mind.home) + scene.peek - me.y > 0.05
        ):  # it cannot move over on the spot
            jam_gap, looking = STEERING_ROOM * me.length + CREEP, min(looking, gap - CREEP)
        jam_gap = max(jam_gap, looking)
    time_gap = scene.time_gap
    if mind.behaviour >= PREPARE and mind.behaviour <= PASS and not (hidden and too_close_to_look(me, scene)):
        time_gap -= max(0.0, min(config.closing_up, config.time_gap - 2 * REFLEX))
    keep_behind(me, track, jam_gap, time_gap, needed, scene, config)


@inner
def _face_head_on(me: Senses, track: Track, goal_y: float, scene: Scene, config: Config) -> None:
    """Stop within its share of the road between them, and sooner if the other is not making way."""
    gap, closing = gap_to(me, track), me.speed - track.vx
    if gap < 7.0 * closing:
        stop_within(me, gap * me.speed / closing, PERSON_GAP, LAST_INCH, scene, config)
    meeting = max(gap, 1.0) / closing
    aside = track.y - goal_y
    square = abs(aside + clamp(track.vy * meeting, -abs(aside), math.inf)) < track.half_y + me.half_y
    if square and not scene.astray and (meeting < HEAD_ON or gap < QUEUE):
        braking = 3 * me.speed / meeting
        scene.demand = min(scene.demand, -clamp(braking, 0.5 * config.braking, scene.max_braking))
        if meeting < 0.5 * HEAD_ON:
            scene.urgency, scene.threat = max(scene.urgency, braking), max(scene.threat, braking)


@inner
def keep_behind(
    me: Senses, track: Track, jam_gap: float, time_gap: float, needed: float, scene: Scene, config: Config
) -> None:
    """Follow a leader, given the braking that it takes not to hit it. Driver styles are fitted to this."""
    gap = gap_to(me, track)
    if track.vx < 0.1 and track.ax <= 0:
        stop_within(me, gap, jam_gap, LAST_INCH, scene, config)
        return
    following = follow(me.speed, gap, me.speed - track.vx, jam_gap, time_gap, config)
    # IDM overreacts when somebody cuts in close, so it brakes little more than physics asks.
    following = max(following, -1.0 - 1.3 * needed)
    if needed > 0.5 * config.braking:
        following = min(following, -1.1 * needed)
    scene.demand = min(scene.demand, following)


@inner
def _braking_for_cut_in(road: Road, me: Senses, track: Track, aside: float, scene: Scene) -> float:
    """The braking that gets it behind a vehicle before that arrives, or -1 if it does better to drive on.

    When the other will arrive is uncertain. So unless it can simply stay behind, it takes whichever is
    over sooner: getting past, or dropping back.
    """
    gap, closing, drift = gap_to(me, track), me.speed - track.vx, abs(track.drift)
    swerve = max(SWERVE, abs(track.ay))
    soonest = (math.sqrt(drift * drift + 2 * swerve * aside) - drift) / swerve
    passing = time_to_pass(me, gap + 2 * (me.half_x + track.half_x), closing)
    delay = BRAKE_LAG * (1 + min(0.0, me.acceleration) / road.grip)
    needed = braking_needed(gap - LAST_INCH, me.speed, track.vx, 0.0, delay + me.step)
    by_then = max(0.0, 2 * (closing * soonest - gap + LAST_INCH) / (soonest * soonest))
    if closing < by_then * soonest:  # it need only be behind by the time that the other arrives
        needed = by_then
    if needed > 0.7 * scene.max_braking and passing + 0.3 < soonest:
        return -1.0
    dropping = _time_to_drop_behind(road, me, gap - closing * delay, track.vx)
    return -1.0 if passing < min(dropping, aside / drift) else needed


@inner
def _time_to_drop_behind(road: Road, me: Senses, gap: float, other_speed: float) -> float:
    """From when on full braking has it behind another: 0 if it never gets beside it."""
    closing = me.speed - other_speed
    overshoot = closing * closing - 2 * road.grip * gap
    if overshoot <= 0 or (closing <= 0 and gap >= 0):
        return 0.0
    time = (closing + math.sqrt(overshoot)) / road.grip
    if time * road.grip <= me.speed:
        return time
    return (me.speed * me.speed / (2 * road.grip) - gap) / max(other_speed, 0.01)  # it waits, at rest


@inner
def follow(
    speed: float, gap: float, closing: float, jam_gap: float, time_gap: float, config: Config
) -> float:
    """The following-distance model: IDM's interaction term, which settles at exactly the desired gap."""
    ratio = desired_gap(speed, closing, jam_gap, time_gap, config.acceleration, config.braking) / max(
        gap, 0.1
    )
    return config.acceleration * (1 - ratio * ratio)


@inner
def _leave_behind(
    road: Road, me: Senses, track: Track, goal_y: float, nose_y: float, scene: Scene, config: Config
) -> None:
    """For what it is steering away from, keep only the means to stop should that brake its hardest."""
    gap, way = gap_to(me, track), math.copysign(1.0, goal_y - track.y)
    overlap = (
        track.half_y
        + 0.5 * me.width
        + 0.5 * min(clearance(track, config), config.side_clearance)
        - way * (nose_y - track.y)
    )
    if overlap <= 0 or track.vx < ONCOMING:
        return
    _stay_able_to_stop(road, me, track, scene, config)
    clear_in = time_to_shift(road, config, overlap, way * me.vy) + 0.2
    braking = min(max(0.0, -track.ax), track.vx / clear_in)
    if gap < (me.speed - track.vx) * clear_in + 0.5 * braking * clear_in * clear_in + LAST_INCH:
        needed = note_leader(me, track, scene, config)
        if needed > 0.5 * config.braking:
            scene.demand = min(scene.demand, -1.1 * needed)


@inner
def _stay_able_to_stop(road: Road, me: Senses, track: Track, scene: Scene, config: Config) -> None:
    room = gap_to(me, track) - 1.0 + track.vx * track.vx / (2 * DRY_GRIP)
    safe = stopping_speed(room, 0.9 * road.grip, REFLEX)
    scene.demand = min(scene.demand, 2 * config.speed_gain * (safe - me.speed))
