"""How narrowly the ego missed each other actor, and on which side. A search for failures steers by these."""

import math

from passlane.simulator.dynamics import BRAKE_LAG
from passlane.simulator.jit import kernel
from passlane.simulator.records import Record, Table, table
from passlane.simulator.road import beyond_kerb
from passlane.simulator.state import EGO

FOLLOWED = 24  # named actors with an entry of their own; all the rest share the next


class Encounter(Record):
    """Each is infinite until there is something to measure. The ego's own entry holds the last two."""

    clearance: float  # m
    along: float  # m between them while it was in the ego's path; negative if it was behind
    aside: float  # m between them while they were abreast; negative if it was on the right
    time_to_collision: float  # s
    room: float  # m beyond the ego's stopping distance when it first showed itself as a hazard
    kerb: float  # m from the ego's centre to leaving the road
    time_left: float  # s of the episode after the ego's last overtake
    overtakes: float


def blank_encounters(size: int) -> Table:
    encounters = table(Encounter, size, FOLLOWED + 2)
    encounters.view(float)[:] = math.inf
    return encounters


@kernel
def note_encounters(worlds: Table, roads: Table, actors: Table, scores: Table, encounters: Table) -> None:
    for w in range(len(worlds)):
        world, ego, own = worlds[w], actors[w, EGO], encounters[w, EGO]
        own.kerb = min(own.kerb, -beyond_kerb(roads[w], ego.d))
        if scores[w].overtakes and scores[w].overtakes != own.overtakes:
            own.overtakes, own.time_left = scores[w].overtakes, world.duration - world.time
        for row in range(1, world.actors):
            other = actors[w, row]
            met = encounters[w, row if row < min(world.named, FOLLOWED + 1) else FOLLOWED + 1]
            ahead, left = other.s - ego.s, other.d - ego.d
            along = max(0.0, abs(ahead) - other.half_s - ego.half_s)
            aside = max(0.0, abs(left) - other.half_d - ego.half_d)
            closing = math.copysign(1.0, ahead) * (ego.vs - other.vs)
            met.clearance = min(met.clearance, math.hypot(along, aside))
            # A tick's travel is allowed for, so that nobody slips past between two ticks.
            if aside <= 0.5 * abs(other.vd - ego.vd) * world.step and along < abs(met.along):
                met.along = math.copysign(along, ahead)
            if along <= 0.5 * abs(closing) * world.step and aside < abs(met.aside):
                met.aside = math.copysign(aside, left)
            if aside == 0 and closing > 1e-6:
                met.time_to_collision = min(met.time_to_collision, along / closing)
            if other.sighting.noted and other.sighting.time == world.time:
                met.room = along - max(0.0, closing) * (BRAKE_LAG + 0.5 * closing / roads[w].grip)
