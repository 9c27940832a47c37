"""How pedestrians move: the social force model (Helbing and Molnár, 1995), in road coordinates."""

import math

from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road, beyond_kerb, clamp
from passlane.simulator.state import PEDESTRIAN, Actor, World

RELAXATION = 0.5  # s to reach the wanted velocity
REPULSION = 3.0  # m/s² at contact
RANGE = 0.35  # m over which repulsion falls by e
COHESION = 0.5  # m/s² towards a companion who is more than TOGETHER away
TOGETHER = 1.5  # m
NOTICE = 4.0  # m
NEIGHBOURS = 12  # on either side in the order along the road, which bounds the work in a crowd
KERB_ROOM = 0.45  # m that people keep from the kerb unless they are crossing
KERBSIDE = 3.0  # m from the kerb, within which a step towards it tells drivers that somebody will cross
EDGING = 0.08  # m/s towards the road there, for those who do not mean to yet


@inner
def step_towards(
    world: World, road: Road, actors: Table, order: Table, rank: int, to_s: float, to_d: float, crossing: bool
) -> None:
    person = actors[order[rank]]
    distance = math.hypot(to_s - person.s, to_d - person.d)
    urge = person.walk.pace / max(distance, 1.0)  # slows over the last metre
    want_s, want_d = urge * (to_s - person.s), urge * (to_d - person.d)
    force_s, force_d = (want_s - person.vs) / RELAXATION, (want_d - person.vd) / RELAXATION
    for way in (1, -1):
        at = rank + way
        while 0 <= at < world.actors and abs(at - rank) <= NEIGHBOURS:
            other = actors[order[at]]
            if abs(other.s - person.s) > NOTICE + world.longest:
                break
            push_s, push_d = _push(person, other, want_s, want_d)
            force_s, force_d = force_s + push_s, force_d + push_d
            at += way

    vs, vd = person.vs + force_s * world.step, person.vd + force_d * world.step
    room = beyond_kerb(road, person.d + vd * world.step)
    if not crossing and room < min(KERBSIDE, beyond_kerb(road, person.d)):
        vd = 0.0 if room < KERB_ROOM else clamp(vd, -EDGING, EDGING)
    speed = math.hypot(vs, vd)
    scale = min(1.0, 1.3 * person.walk.pace / max(speed, 1e-9))
    person.vs, person.vd, person.speed = vs * scale, vd * scale, speed * scale
    person.s += person.vs * world.step
    person.d += person.vd * world.step
    if person.speed > 0.2:
        person.yaw = math.atan2(person.vd, person.vs)


@inner
def _push(person: Actor, other: Actor, want_s: float, want_d: float) -> tuple[float, float]:
    """The force from the nearest point of another's box."""
    is_person = other.kind == PEDESTRIAN and not other.walk.lying
    half_s, half_d = (0.0, 0.0) if is_person else (other.half_s, other.half_d)
    away_s = person.s - clamp(person.s, other.s - half_s, other.s + half_s)
    away_d = person.d - clamp(person.d, other.d - half_d, other.d + half_d)
    distance = math.sqrt(away_s * away_s + away_d * away_d)
    if distance > NOTICE:
        return 0.0, 0.0
    if distance < 1e-6:
        return math.copysign(REPULSION, person.serial - other.serial), 0.0
    away_s, away_d = away_s / distance, away_d / distance
    strength = REPULSION * math.exp(min(1.5, ((0.6 if is_person else 0.7) - distance) / RANGE))
    if person.walk.group and person.walk.group == other.walk.group and distance > TOGETHER:
        return -COHESION * away_s, -COHESION * away_d
    # Somebody who is walking into it sidesteps, round its nearer end, or else would stand there for ever.
    head_on = max(0.0, -(want_s * away_s + want_d * away_d))
    round_left = math.copysign(
        1.0, (person.d - other.d) * away_s - (person.s - other.s) * away_d + want_d * away_s - want_s * away_d
    )
    sidestep = 0.5 * strength * head_on * round_left if is_person or other.speed < 0.1 else 0.0
    return strength * away_s - sidestep * away_d, strength * away_d + sidestep * away_s
