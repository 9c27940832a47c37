"""Everybody walks on at their recent velocity, under the forces that move the simulated pedestrians."""

import numpy as np

from passlane.agents.social_force import NOTICE, Forces, pull, push
from passlane.perception.forecast.shallow.crowd import STRAIGHT, Constants, Crowd, recent_velocity
from passlane.perception.forecast.windows import PREDICTED, STEP
from passlane.simulator.jit import kernel
from passlane.simulator.records import Table, table
from passlane.simulator.state import PEDESTRIAN, Actor

TICKS = 2  # in a step
# Companions are already as close as they like to be, and those who stand about do not make way.
IN_STEP = 0.5  # m/s of velocity, or of difference in velocity, below which somebody is not pushed


def social_force(constants: Constants, crowd: Crowd, samples: int) -> tuple[Table, Table]:
    people = table(Actor, len(crowd.past))
    now, velocity = crowd.past[:, -1], recent_velocity(crowd.past, 0.0)
    people["s"], people["d"], people["vs"], people["vd"] = now.real, now.imag, velocity.real, velocity.imag
    people["kind"], people["serial"] = PEDESTRIAN, np.arange(len(people))
    forces = Forces(*(float(constants[name]) for name in Forces._fields))
    paths = np.empty((len(people), PREDICTED), complex)
    wanted = recent_velocity(crowd.past, constants["memory"])
    _walk(forces, people, crowd.bounds, wanted, np.empty_like(wanted), paths)
    return paths[:, None], STRAIGHT


@kernel
def _walk(forces: Forces, people: Table, bounds: Table, wanted: Table, felt: Table, paths: Table) -> None:
    dt = STEP / TICKS
    for scene in range(len(bounds) - 1):
        rows = range(bounds[scene], bounds[scene + 1])
        for tick in range(PREDICTED * TICKS):
            for row in rows:
                person, want = people[row], wanted[row]
                felt[row] = complex(*pull(forces, person, want.real, want.imag))
                for other in rows:
                    near = (
                        abs(people[other].s - person.s) < NOTICE and abs(people[other].d - person.d) < NOTICE
                    )
                    if near and abs(want) > IN_STEP and abs(wanted[other] - want) > IN_STEP:
                        felt[row] += complex(*push(forces, person, people[other], want.real, want.imag))
            for row in rows:  # all at once, so that the order of the people does not matter
                person = people[row]
                person.vs, person.vd = person.vs + felt[row].real * dt, person.vd + felt[row].imag * dt
                person.s, person.d = person.s + person.vs * dt, person.d + person.vd * dt
                paths[row, tick // TICKS] = complex(person.s, person.d)
