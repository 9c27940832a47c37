"""Who is to blame for a collision."""

import math

from passlane.simulator.dynamics import BRAKE_LAG, covered_braking
from passlane.simulator.jit import inner
from passlane.simulator.road import Road, lane_at
from passlane.simulator.state import EGO, PEDESTRIAN, Actor, World

CAUSES = (
    "it was moving into the other",
    "the ego was partly in an oncoming lane",
    "the ego was changing lane",
    "the ego was too fast for what it could see",
    "braking at first sight would have avoided it",
    "the ego was struck in its own lane",
    "braking at first sight could not have avoided it",
)
MOVED_IN, WRONG_SIDE, CHANGING_LANE, TOO_FAST, AVOIDABLE, STRUCK, UNAVOIDABLE = range(len(CAUSES))

DRIFTING = 0.3  # m/s sideways, from which the ego counts as changing lane
HAZARD_DRIFT = 0.1  # m/s towards the ego's path, from which another counts as a hazard
HAZARD_TIME = 10.0  # s; somebody who would take longer to get there is only wandering on the pavement


@inner
def note_hazard(world: World, ego: Actor, other: Actor, sight: float) -> None:
    """Remember when something ahead was first seen in the ego's path, or moving towards it."""
    aside = abs(other.d - ego.d) - other.half_d - ego.half_d
    least = max(HAZARD_DRIFT, aside / HAZARD_TIME) if other.kind == PEDESTRIAN else HAZARD_DRIFT
    approaching = other.vd * math.copysign(1.0, ego.d - other.d) > least
    seen = other.sighting
    if aside > 0 and not approaching:
        seen.noted = False
    elif not seen.noted and other.s - other.half_s - ego.s - ego.half_s <= sight:
        seen.noted = True
        seen.time, seen.ego_s, seen.ego_speed, seen.sight = world.time, ego.s, ego.speed, sight


@inner
def blame(
    world: World, road: Road, a: Actor, b: Actor, met: float, normal_x: float, normal_y: float
) -> tuple[int, int]:
    """The culprit's serial and the cause, for boxes that met at a time, along a normal from a to b."""
    a_closing = a.moved_x * normal_x + a.moved_y * normal_y
    b_closing = -(b.moved_x * normal_x + b.moved_y * normal_y)
    if a.serial != EGO:
        return (a.serial if a_closing >= b_closing else b.serial), MOVED_IN

    kerb_side, far_side = lane_at(road, a.d - road.side * a.half_d), lane_at(road, a.d + road.side * a.half_d)
    if road.total_lanes > road.lanes and far_side >= road.lanes:
        return a.serial, WRONG_SIDE
    if kerb_side != far_side or abs(a.vd) > DRIFTING:
        return a.serial, CHANGING_LANE
    frontal = normal_x * math.cos(a.heading) + normal_y * math.sin(a.heading) > 0.7
    if b_closing > a_closing and (not frontal or a_closing <= 0):
        return b.serial, STRUCK
    seen = b.sighting
    # Something met in the very tick in which it came into view was never noted.
    speed, sight = (seen.ego_speed, seen.sight) if seen.noted else (a.speed, a.sighting.sight)
    if world.tick and speed * (BRAKE_LAG + 0.5 * speed / road.grip) > sight:
        return a.serial, TOO_FAST
    if not seen.noted:
        drifted_in = world.tick > 0 and abs(b.vd) <= HAZARD_DRIFT and abs(a.vd) > abs(b.vd)
        return (a.serial, MOVED_IN) if drifted_in else (b.serial, UNAVOIDABLE)
    if _braking_avoids(world, road, a, b, met):
        return a.serial, AVOIDABLE
    return b.serial, UNAVOIDABLE


@inner
def _braking_avoids(world: World, road: Road, ego: Actor, other: Actor, met: float) -> bool:
    """Replay the ego under full braking from first sight, with the other carrying on as it is now."""
    seen = other.sighting
    stopped = seen.time + BRAKE_LAG + seen.ego_speed / road.grip
    drift = other.vd if other.kind == PEDESTRIAN else 0.0  # a vehicle stays in the lane that it entered
    s, vs, d = other.s - other.vs * world.step, other.vs, other.d - drift * world.step
    instant = 0.01
    for count in range(6000):
        time = world.time - world.step + count * instant
        ego_s = seen.ego_s + covered_braking(seen.ego_speed, road.grip, time - seen.time)
        # When they met the other was within reach, even if they had recoiled by the end of the tick.
        in_reach = abs(time - met) <= 0.5 * instant or abs(d - ego.d) < ego.half_d + other.half_d
        if in_reach and abs(s - ego_s) < ego.half_s + other.half_s:
            return False
        if time >= stopped and (vs >= 0 or other.kind == PEDESTRIAN):  # nobody walks into a stopped car
            break
        if vs * other.direction > 0:
            vs += other.direction * max(min(0.0, other.acceleration) * instant, -abs(vs))
        s += vs * instant
        d += drift * instant
    return True
