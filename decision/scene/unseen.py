"""What the ego cannot see, and what it does about that: edging out to look, and slowing in time."""

import math

from passlane.agents.pedestrians import DARTING_PACE
from passlane.agents.traffic import STANDING_PEEK
from passlane.decision.config import Config
from passlane.decision.kinematics import gap_to, lane_y
from passlane.decision.mind import FOLLOW, PREPARE, PULL_OUT, Mind, Scene
from passlane.decision.scene.lanes import ONCOMING, blocks
from passlane.decision.scene.stopping import slow_within
from passlane.perception.tracks import Senses, Track
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road
from passlane.simulator.state import NOBODY, PEDESTRIAN

PEEK = 0.5  # m over the centre line that its side may go, which still leaves an oncoming truck its path
RETREAT = 2.0  # s that it takes to be back inside the line
LOOKING_GAP = 32.0  # m behind something standing from which it can see past it without leaving its lane
STANDING = 0.5  # m/s
WIDEST, ELBOW_ROOM = 2.6, 0.15  # m of an oncoming vehicle, and beside it
STOPS_WITHIN = 3.0  # s
ROLLING = 4.0  # m/s; any slower, and it might stop while it is over the line
COVER = 3.0  # m, the length of something that can hide a person
TOWN = 20.0  # m/s; where the limit is higher, nobody is expected to step out from behind a vehicle
WARY = 5.5  # m/s at which it passes even the nearest spot from which somebody may step out
EARLY = 2.5  # s before such a spot by which it has slowed, so that its last stopping distance lies within
LATE = 0.15  # s by which its brakes bite later than somebody who dashes out reaches full pace


@inner
def view_of_passing_lane(road: Road, me: Senses, tracks: Table, config: Config) -> float:
    """How far nothing unknown can come from. What is hidden behind a known vehicle cannot get past it."""
    if me.blind:
        return 0.0
    for row in range(me.tracks if me.sight_out < me.sight else 0):
        track = tracks[row]
        in_view = 0 < track.x < me.sight_out + 2 * track.sigma_x + track.half_x + 10.0
        if in_view and track.vx < ONCOMING and blocks(me, track, lane_y(road, road.lanes), config):
            return me.sight
    return me.sight_out


@inner
def hides_the_road(me: Senses, leader: Track) -> bool:
    """Whether it could not see past this even from the edge of its lane."""
    return me.occludes and leader.y + leader.half_y > -0.5 * me.width - 0.15


@inner
def too_close_to_look(me: Senses, scene: Scene) -> bool:
    """It sees so little of the oncoming lane that it could not safely edge out to see more."""
    return scene.in_view < 1.3 * RETREAT * (me.speed + scene.free_speed)


@inner
def edge_out(road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config) -> None:
    """Before a pass it moves over to see along the leader's side: over the line only while that is safe."""
    scene.peek = 0.0
    if not (me.occludes and scene.two_way and scene.leader != NOBODY):
        return
    leader = tracks[scene.leader]
    slow = min(me.speed, leader.vx) < ROLLING
    if not (mind.behaviour == PREPARE or (mind.behaviour == FOLLOW and slow and scene.marking_gap > 0)):
        return
    farthest, stopping = -0.5 * me.width - 0.08, leader.vx + STOPS_WITHIN * min(0.0, leader.ax) < STANDING
    seen = scene.in_view > RETREAT * (me.speed + scene.speed_limit)
    open_road = scene.marking_gap > 2 * RETREAT * me.speed and scene.behind_out.has >= scene.behind_out.needs
    open_road &= scene.chased > config.closing_time  # whoever is closing in needs that lane to get round it
    # Looking is no use if the pass would not do even with the whole road in view.
    useful = (
        scene.sight.needs <= me.sight
        and scene.oncoming_gap > scene.pass_time
        and scene.pass_time < config.pass_timeout
    )
    if useful and seen and open_road and not slow and _time_to_meeting(me, tracks) > 1.5 * RETREAT:
        farthest = PEEK - 0.5 * me.width
    elif stopping and scene.pass_distance < scene.marking_gap and scene.sight.needs <= me.sight:
        # This will never move on, so it goes as far over as it takes, while that leaves a truck its path.
        hidden_by = 0.3 * road.lane_width * scene.leader_gap / max(scene.sight.needs, 1.0)
        most = min(STANDING_PEEK, 0.5 * (road.lane_width - WIDEST) - ELBOW_ROOM) - 0.5 * me.width
        farthest = max(farthest, min(leader.y + leader.half_y - hidden_by, most))
    scene.peek = max(0.0, min(leader.y + leader.half_y + 0.5, farthest) - lane_y(road, mind.home))


@inner
def _time_to_meeting(me: Senses, tracks: Table) -> float:
    soonest = math.inf
    for row in range(me.tracks):
        track = tracks[row]
        if track.y > 0 and track.x + track.half_x > -me.half_x and track.vx < me.speed:
            soonest = min(soonest, (gap_to(me, track) - 2 * track.sigma_x) / (me.speed - track.vx))
    return soonest


@inner
def speed_beside_cover(me: Senses, track: Track, y: float, limit: float) -> float:
    """The speed at which to pass something, along offset y, if a person could step out from behind it."""
    standing = abs(track.vx) < 0.1 and track.kind != PEDESTRIAN and 2 * track.half_x >= COVER
    if not (me.occludes and standing and limit <= TOWN):
        return math.inf
    return WARY + 3.0 * max(0.0, abs(track.y - y) - track.half_y - 0.5 * me.width)


@inner
def slow_for_cover(road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config) -> None:
    # The plan of a pass has allowed for cover already, and must not be slowed further.
    for row in range(me.tracks if me.occludes and mind.behaviour < PULL_OUT else 0):
        track = tracks[row]
        far_end = track.x + track.half_x - me.half_x
        speed = speed_beside_cover(me, track, lane_y(road, mind.home), scene.speed_limit)
        if far_end > 0 and speed < me.speed + 2.0 and not blocks(me, track, lane_y(road, mind.home), config):
            slow_within(me, far_end - EARLY * speed, speed, scene, config)


@inner
def slow_for_people(road: Road, me: Senses, tracks: Table, mind: Mind, scene: Scene, config: Config) -> None:
    """A dash shows late in a track. So it keeps to a speed at which it can either stop or be there first."""
    wary = me.occludes and scene.speed_limit <= TOWN and mind.behaviour < PULL_OUT
    for row in range(me.tracks if wary else 0):
        person = tracks[row]
        if person.kind == PEDESTRIAN and gap_to(me, person) > 0:
            aside = abs(person.y - me.y) - person.half_y - me.half_y
            speed = max(WARY, 2 * road.grip * (aside / DARTING_PACE - LATE))
            slow_within(me, gap_to(me, person) - EARLY * speed, speed, scene, config)
