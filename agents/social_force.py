"""How pedestrians move: the social force model (Helbing and Molnár, 1995), in road coordinates."""

import math
from typing import NamedTuple

from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road, beyond_kerb, clamp
from passlane.simulator.state import PEDESTRIAN, Actor, World


class Forces(NamedTuple):
    """The constants that benchmarks/pedestrians.py calibrates on recorded people."""

    relaxation: float  # s to reach the wanted velocity
    repulsion: float  # m/s² at contact
    reach: float  # m over which repulsion falls by e
    sidestep: float  # m/s² for each m/s of closing speed


FORCES = Forces(relaxation=0.3, repulsion=3.78, reach=0.122, sidestep=0.368)
BERTH = 0.9  # m at which people go round a vehicle
COHESION = 0.5  # m/s² towards a companion who is more than TOGETHER away
TOGETHER = 1.5  # m
NOTICE = 4.0  # m
NEIGHBOURS = 12  # on either side in the order along the road, which bounds the work in a crowd
KERB_ROOM = 0.45  # m that people keep from the kerb unless they are crossing
KERBSIDE = 3.0  # m from the kerb, within which a step towards it tells drivers that somebody will cross
EDGING = 0.08  # m/s towards the road there, for those who do not mean to yet


@inner
def step_towards(
    forces: Forces,
    world: World,
    road: Road,
    actors: Table,
    order: Table,
    rank: int,
    to_s: float,
    to_d: float,
    crossing: bool,
) -> None:
    person = actors[order[rank]]
    first, last = (
        _within_notice(world, actors, order, rank, -1),
        _within_notice(world, actors, order, rank, 1),
    )
    for at in range(first, last + 1):
        other = actors[order[at]]
        if other.speed < 0.1 and (other.kind != PEDESTRIAN or other.walk.lying):
            to_s, to_d = _way_round(person, other, to_s, to_d, crossing)
    urge = person.walk.pace / max(
        math.hypot(to_s - person.s, to_d - person.d), 1.0
    )  # slows over the last metre
    want_s, want_d = urge * (to_s - person.s), urge * (to_d - person.d)
    force_s, force_d = pull(forces, person, want_s, want_d)
    for at in range(first, last + 1):
        if at != rank:
            push_s, push_d = push(forces, person, actors[order[at]], want_s, want_d)
            force_s, force_d = force_s + push_s, force_d + push_d

    vs, vd = person.vs + force_s * world.step, person.vd + force_d * world.step
    room = beyond_kerb(road, person.d + vd * world.step)
    if not crossing and room < min(KERBSIDE, beyond_kerb(road, person.d)):
        vd = clamp(vd, -EDGING, EDGING)
        if beyond_kerb(road, person.d + vd * world.step) < KERB_ROOM:
            vd = 0.0
    speed = math.hypot(vs, vd)
    scale = min(1.0, 1.3 * person.walk.pace / max(speed, 1e-9))
    person.vs, person.vd, person.speed = vs * scale, vd * scale, speed * scale
    person.s += person.vs * world.step
    person.d += person.vd * world.step
    if person.speed > 0.2:
        person.yaw = math.atan2(person.vd, person.vs)


@inner
def _within_notice(world: World, actors: Table, order: Table, rank: int, way: int) -> int:
    """The rank of the furthest neighbour up (+1) or down (-1) the road."""
    s, at = actors[order[rank]].s, rank
    while 0 <= at + way < world.actors and abs(at - rank) < NEIGHBOURS:
        if abs(actors[order[at + way]].s - s) > NOTICE + world.longest:
            break
        at += way
    return at


@inner
def pull(forces: Forces, person: Actor, want_s: float, want_d: float) -> tuple[float, float]:
    """The force towards the wanted velocity."""
    return (want_s - person.vs) / forces.relaxation, (want_d - person.vd) / forces.relaxation


@inner
def push(forces: Forces, person: Actor, other: Actor, want_s: float, want_d: float) -> tuple[float, float]:
    """The force from the nearest point of another's box."""
    is_person = other.kind == PEDESTRIAN and not other.walk.lying
    half_s, half_d = (0.0, 0.0) if is_person else (other.half_s, other.half_d)
    away_s = person.s - clamp(person.s, other.s - half_s, other.s + half_s)
    away_d = person.d - clamp(person.d, other.d - half_d, other.d + half_d)
    distance = math.sqrt(away_s * away_s + away_d * away_d)
    if distance > NOTICE:
        return 0.0, 0.0
    if distance < 1e-6:
        return math.copysign(forces.repulsion, person.serial - other.serial), 0.0
    away_s, away_d = away_s / distance, away_d / distance
    strength = forces.repulsion * math.exp(min(1.5, ((0.6 if is_person else 0.7) - distance) / forces.reach))
    if person.walk.group and person.walk.group == other.walk.group and distance > TOGETHER:
        return -COHESION * away_s, -COHESION * away_d
    sidestep = 0.0
    if is_person:  # each bears away early from somebody who is coming at them
        closing_s, closing_d = want_s - other.vs, want_d - other.vd
        head_on = max(0.0, -(closing_s * away_s + closing_d * away_d))
        side = math.copysign(1.0, closing_d * away_s - closing_s * away_d + 1e-9)
        sidestep = side * forces.sidestep * head_on * (1 - distance / NOTICE)
    return strength * away_s - sidestep * away_d, strength * away_d + sidestep * away_s


@inner
def _way_round(person: Actor, box: Actor, to_s: float, to_d: float, crossing: bool) -> tuple[float, float]:
    """Where to head so as to get past something that stands in the way. Forces alone would trap people."""
    from_s, from_d = person.s - box.s, person.d - box.d
    clear_s, clear_d = box.half_s + BERTH, box.half_d + BERTH
    if abs(from_s) > clear_s + 1.5 or abs(from_d) > clear_d + 1.0:
        return to_s, to_d
    if crossing:
        if from_d * (to_d - box.d) < 0 and abs(from_s) < clear_s - 0.3:
            person.walk.cross_s = box.s + math.copysign(clear_s + 0.1, from_s)
            return person.s + math.copysign(1.0, from_s), person.d
    elif from_s * (to_s - box.s) < 0 and abs(from_s) > box.half_s and abs(from_d) < clear_d - 0.3:
        return person.s, person.d + math.copysign(1.0, box.d)  # on the side away from the road
    return to_s, to_d
