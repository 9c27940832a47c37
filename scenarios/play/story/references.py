"""The drivers and the rule that a collision is measured against. UN R157's figures are second-hand."""

import math

from passlane.agents.story.tables import IDEALLY, Stage
from passlane.simulator.jit import inner
from passlane.simulator.records import Record, Table
from passlane.simulator.road import DRY_GRIP, Road, lane_at, lane_centre
from passlane.simulator.state import EGO, NOBODY, PEDESTRIAN, World

CAREFUL_DELAY = 0.4 + 0.75  # s to perceive, and to react
CAREFUL_JERK, CAREFUL_BRAKING = 12.65, 7.59  # m/s³, m/s²
CLOSING = 0.05  # m/s from which a hazard is coming nearer
INTRUSION = 0.3  # m over the lane's edge at which a vehicle has cut in
CUT_IN_BRAKING, CUT_IN_DELAY, CUT_IN_SEEN = 6.0, 0.35, 0.72  # m/s², s, s
NO_CUT_IN, TOO_CLOSE, MUST_AVOID = range(3)


class Reference(Record):
    driver: int
    handed_over: bool
    alarmed: bool
    alarm_time: float  # s
    cut_in: int  # what the rule makes of the first


@inner
def brake_for_hazards(world: World, road: Road, actors: Table, reference: Reference, stage: Stage) -> None:
    """Keep the file's course, and brake to a stop from the first sight of something that it is closing on."""
    for row in range(1, world.named if not reference.alarmed else 0):
        other = actors[row]
        seen = other.sighting.noted and not other.hidden and other.s > actors[EGO].s
        if seen and actors[EGO].vs - other.vs > CLOSING:
            reference.alarmed, reference.alarm_time = True, world.time
    if not reference.alarmed:
        return
    ego, braking = stage.entities[EGO], road.grip
    if ego.steering != NOBODY:
        stage.actions[ego.steering].timed = False
    if reference.driver != IDEALLY:
        pressed = world.time + 0.5 * world.step - reference.alarm_time - CAREFUL_DELAY
        braking = min(max(0.0, CAREFUL_JERK * pressed), CAREFUL_BRAKING * road.grip / DRY_GRIP)
    ego.speed = math.copysign(max(0.0, abs(ego.last_speed) - braking * world.step), ego.last_speed)


@inner
def watch_for_cut_in(world: World, road: Road, actors: Table, reference: Reference) -> None:
    ego = actors[EGO]
    centre = lane_centre(road, lane_at(road, ego.d))
    for row in range(1, world.named if reference.cut_in == NO_CUT_IN else 0):
        other = actors[row]
        depth = 0.5 * road.lane_width - abs(other.d - centre) + other.half_d
        inwards = other.vd * math.copysign(1.0, centre - other.d)
        gap, closing = other.s - ego.s - other.half_s - ego.half_s, ego.vs - other.vs
        drives_along = other.kind != PEDESTRIAN and other.direction > 0 and other.vs > abs(other.vd) * 0.1
        # One that is farther in was there already, and is only wandering.
        entering = INTRUSION <= depth < 2 * INTRUSION + inwards * world.step and inwards > CLOSING
        if drives_along and entering and other.s + other.half_s > ego.s - ego.half_s and not other.absent:
            seen = other.sighting.noted and world.time - other.sighting.time >= CUT_IN_SEEN - 1e-6
            in_time = gap > max(0.0, closing) * (closing / (2 * CUT_IN_BRAKING) + CUT_IN_DELAY)
            reference.cut_in = MUST_AVOID if seen and in_time else TOO_CLOSE
