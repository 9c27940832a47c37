"""The plan of a pass, made afresh each tick: what it needs of the road, and of the others on it."""

import math

from passlane.decision.config import Config
from passlane.decision.features import HORIZON
from passlane.decision.kinematics import gap_to, lane_y, tighten
from passlane.decision.mind import PULL_OUT, Mind, Scene
from passlane.decision.scene.lanes import ONCOMING, blocks, is_traffic
from passlane.decision.scene.rollouts import TREND, WayOut, abort, finish, trend
from passlane.decision.scene.room import BUMPER
from passlane.decision.scene.unseen import speed_beside_cover, view_of_passing_lane
from passlane.perception.tracks import Senses, Track
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road, allowed_speed, find_section, sight_at
from passlane.simulator.state import NOBODY, OBSTACLE, PARKED, PEDESTRIAN

SLOTTING = 5.0  # m/s faster than the leader, at which a short gap in a queue can still be taken
CAUGHT = 30.0  # m of road that it would use to be one metre farther from a follower
SPEEDING = 1.05  # of the limit
LANE_CHANGE = 4.0  # s
BERTH = 0.8  # m that it leaves beside what it passes, as far as the lane allows


@inner
def plan_pass(
    road: Road, sections: Table, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config
) -> None:
    scene.oncoming_gap = scene.abort_spare = scene.abort_cost = scene.abort_speed = scene.lead_left = math.inf
    scene.oncoming_next, scene.planned_speed, scene.pass_cost = HORIZON, scene.pass_speed, 0.0
    scene.sight.has, scene.sight.needs = me.sight, 0.0
    scene.in_view = view_of_passing_lane(road, me, tracks, config)
    scene.pass_time, scene.pass_distance = 0.0, LANE_CHANGE * me.speed
    target = _target(road, me, tracks, mind, config)
    fixture = target != NOBODY and (tracks[target].kind == PARKED or tracks[target].kind == OBSTACLE)
    scene.marking_gap = _marking_gap(sections, me, scene, fixture)
    scene.berth = 0.0 if target == NOBODY else _berth(road, me, tracks[target], mind, scene)
    if not scene.two_way:
        _plan_lane_change(road, me, tracks, target, mind, scene, config)
    elif target != NOBODY or scene.astray:
        _plan_in_oncoming_lane(road, sections, me, tracks, target, mind, scene, config)


@inner
def _target(road: Road, me: Senses, tracks: Table, mind: Mind, config: Config) -> int:
    """The track that it is passing or would pass. If that has gone, whatever is beside it."""
    found = NOBODY
    for row in range(me.tracks):
        track = tracks[row]
        if is_traffic(track) and blocks(me, track, lane_y(road, mind.home), config):
            if track.serial == mind.target:
                return row
            beside = abs(track.x) < track.half_x + me.half_x + 2 * BUMPER
            if found == NOBODY and mind.behaviour >= PULL_OUT and beside:
                found = row
    return found


@inner
def _berth(road: Road, me: Senses, target: Track, mind: Mind, scene: Scene) -> float:
    """It nears a lane's centre slowly, so aiming at that would brush a target which only just leaves room."""
    short = target.y + target.half_y + BERTH + 0.5 * me.width - lane_y(road, mind.home + 1)
    if target.x + target.half_x < -me.half_x:
        return 0.0
    # Once beside the target it holds its line.
    most = 0.5 * (road.lane_width - me.width) - 0.2 if gap_to(me, target) > 0 else scene.berth
    return max(0.0, min(short, most))


@inner
def _marking_gap(sections: Table, me: Senses, scene: Scene, fixture: bool) -> float:
    """Passing ends at a solid line, a light, a stop sign or, unless it is of a fixture, a crosswalk."""
    section = sections[me.section]
    if section.no_passing:
        return 0.0
    end, row = section.forward.solid_s, section.forward.control
    while scene.two_way and row != NOBODY and sections[row].s < end:
        if sections[row].light or sections[row].stop_sign or not fixture:
            end = sections[row].s - sections[row].setback
        row = sections[row].forward.control
    return max(0.0, end - me.s - me.half_x)


@inner
def _plan_lane_change(
    road: Road, me: Senses, tracks: Table, target: int, mind: Mind, scene: Scene, config: Config
) -> None:
    # A lane change is given up only before the line, and only while its own lane is still open.
    scene.pass_cost = max(0.0, lane_y(road, mind.home + 1) - me.y)
    if scene.beside_home.has >= scene.beside_home.needs:
        scene.abort_cost = abs(me.y - lane_y(road, mind.home))
    if target != NOBODY and scene.passing_lanes and not scene.astray:
        ahead = finish(road, me, tracks, target, scene.cruise_speed, mind, scene, config)
        _keep_ahead_of_followers(road, me, tracks, ahead, mind, scene, config)


@inner
def _keep_ahead_of_followers(
    road: Road, me: Senses, tracks: Table, way: WayOut, mind: Mind, scene: Scene, config: Config
) -> None:
    """Whoever is behind in the passing lane may never brake, so the pass must end before they arrive."""
    for row in range(me.tracks):
        track = tracks[row]
        if track.x < 0 and track.vx > 0.5 and blocks(me, track, lane_y(road, mind.home + 1), config):
            closed = (track.vx + 2 * TREND * max(0.0, track.ax)) * way.time - way.distance
            spare = 0.0 if scene.astray else config.oncoming_margin * max(0.0, track.vx - way.speed)
            tighten(scene.behind_out, -track.x - track.half_x - me.half_x, BUMPER + closed + spare)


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
    limit = scene.speed_limit
    way, top = _choose_speed(road, sections, me, tracks, target, margin, mind, scene, config)
    scene.pass_time, scene.pass_distance, scene.planned_speed = way.time, way.distance, top
    scene.oncoming_gap = way.time + _spare(road, me, tracks, way, scene, config)
    scene.pass_cost = way.distance + limit * way.time
    _keep_ahead_of_followers(road, me, tracks, way, mind, scene, config)

    # Unseen road may hold a car at the limit. The pass must be safe from it once it cannot be aborted.
    exposed = min(1.0, config.commit_time / way.time) if way.passed <= 1 and way.time > 0 else 1.0
    commit_s = me.s + way.distance * (1 - exposed)
    sight_then = sight_at(sections[find_section(road, sections, commit_s, me.section)], commit_s)
    scene.sight.has = min(scene.in_view, sight_then)
    scene.sight.needs = exposed * (way.distance + limit * way.time) + (margin - 0.5) * (way.speed + limit)

    back = abort(road, me, tracks, mind, scene, config)
    scene.abort_cost = back.distance + limit * back.time
    if back.time > 0:
        scene.abort_spare = _spare(road, me, tracks, back, scene, config)
    lead_finishing = lead_aborting = math.inf
    for row in range(me.tracks):
        track = tracks[row]
        if not blocks(me, track, lane_y(road, road.lanes), config):
            continue
        if track.x < 0 and track.vx > 0.5 and track.kind != PEDESTRIAN:
            lead_finishing = min(lead_finishing, _lead_left(me, track, way))
            lead_aborting = min(lead_aborting, _lead_left(me, track, back))
        elif track.x > 0 and track.vx < 0.5:
            meeting = gap_to(me, track) / max(me.speed - track.vx, 0.1)
            if meeting > config.anticipation or track.vx > ONCOMING:
                scene.oncoming_next = min(scene.oncoming_next, max(0.0, meeting))
    # A way out on which somebody runs into it costs the more, the less time there is.
    scene.pass_cost += CAUGHT * max(0.0, BUMPER - lead_finishing)
    scene.abort_cost += CAUGHT * max(0.0, BUMPER - lead_aborting)
    if scene.intruding:
        scene.lead_left = lead_aborting if scene.abort_cost <= scene.pass_cost else lead_finishing


@inner
def _lead_left(me: Senses, follower: Track, way: WayOut) -> float:
    """The gap to somebody behind in the passing lane by the time that it is out of their way."""
    gained = (follower.vx + 0.5 * way.time * max(0.0, follower.ax)) * way.time - way.distance
    return -follower.x - follower.half_x - me.half_x - gained if way.time > 0 else math.inf


@inner
def _choose_speed(
    road: Road,
    sections: Table,
    me: Senses,
    tracks: Table,
    target: int,
    margin: float,
    mind: Mind,
    scene: Scene,
    config: Config,
) -> tuple[WayOut, float]:
    """Flat out, unless that means taking a whole queue which is too long, and a gap in it can be had."""
    top, row = scene.pass_speed, me.section
    way = finish(road, me, tracks, target, top, mind, scene, config)
    while row < road.sections and sections[row].s < me.s + way.distance:
        top = min(top, allowed_speed(sections[row], min(sections[row].end, me.s + way.distance), 1))
        row += 1
    if target != NOBODY:
        top = min(top, speed_beside_cover(me, tracks[target], lane_y(road, road.lanes), scene.speed_limit))
    if top < scene.pass_speed:  # a curve, a lower limit or cover comes before the end
        way = finish(road, me, tracks, target, top, mind, scene, config)
    if target == NOBODY or tracks[target].vx + SLOTTING >= top:
        return way, top
    slotting = mind.slotting and scene.astray
    too_far = way.distance > scene.marking_gap or way.distance + (way.time + margin) * top > me.sight
    mind.slotting = False
    if slotting or (way.passed > 1 and (too_far or _spare(road, me, tracks, way, scene, config) < margin)):
        slower = finish(road, me, tracks, target, tracks[target].vx + SLOTTING, mind, scene, config)
        # Once it has made for the gap it keeps to that, for speeding up would make it miss.
        mind.slotting = slower.time < way.time or (
            slotting and _spare(road, me, tracks, slower, scene, config) > margin
        )
        if mind.slotting:
            return slower, tracks[target].vx + SLOTTING
    return way, top


@inner
def _spare(road: Road, me: Senses, tracks: Table, way: WayOut, scene: Scene, config: Config) -> float:
    """The seconds left, once it is out of the oncoming lane, before it would have met anybody there."""
    spare = math.inf
    for row in range(me.tracks):
        track = tracks[row]
        # With several oncoming lanes, a vehicle in any of them may move into the nearest.
        oncoming = track.vx < ONCOMING and track.y > 0 and track.kind != PEDESTRIAN
        ahead = track.x + track.half_x > -me.half_x
        if ahead and (oncoming or blocks(me, track, lane_y(road, road.lanes), config)):
            # What is measured roughly is taken to be nearer and faster; less so once the pass is begun.
            doubt = 1.0 if scene.astray else 2.0
            gap = gap_to(me, track) - doubt * track.sigma_x
            # A rough speed says less than the limit does, unless it is plainly above that.
            plausible = max(SPEEDING * scene.speed_limit, -track.vx - track.sigma_vx)
            towards = min(doubt * track.sigma_vx - track.vx, plausible) + trend(scene) * max(0.0, -track.ax)
            if way.speed + towards > 0.5:
                spare = min(spare, (gap - way.distance - towards * way.time) / (way.speed + towards))
    return spare
