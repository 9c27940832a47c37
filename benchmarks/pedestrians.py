"""The simulated pedestrians against recorded people, beside walking straight to the goal.

    PASSLANE_DATA=path/to/data python benchmarks/pedestrians.py [--calibrate]

Each person in turn starts as recorded, and walks to their last position at their mean speed, moved by the
simulator's own code while everyone else is replayed. The error is the mean distance from where they were.
--calibrate also fits the forces, on vci_citr alone. vci_dut is held out: choose nothing by it.
Data: Dongfang Yang and others, "Top-view Trajectories", IEEE IV 2019 (arXiv:1902.00487).
"""

import math
import os
import sys
from pathlib import Path

import numba
import numpy as np
import pandas as pd

from passlane.agents.social_force import FORCES, Forces, step_towards
from passlane.cli.terminal import print_table
from passlane.perception.forecast.shallow.models import least
from passlane.simulator.records import Table, table
from passlane.simulator.road import Road
from passlane.simulator.state import CAR, PEDESTRIAN, SIZES, Actor, World

# Frames a second, frames in a step of about 0.1 s, and the vehicles' size: a golf cart's is assumed.
SETS = {"vci_citr": (29.97, 3, (2.4, 1.2)), "vci_dut": (23.98, 2, SIZES[CAR])}
# A quicker relaxation would have people start off at over 5 m/s².
RANGES = {"relaxation": (0.3, 2.0), "repulsion": (0.1, 10.0), "reach": (0.1, 1.5), "sidestep": (0.02, 2.0)}
SHORTEST = 2.0  # s of track
ASIDE = 1000.0  # m from the simulator's road, whose kerb these squares do not have
TOUCHING = 0.3  # m between centres

Clip = tuple[float, Table, Table]  # step, [steps, actors, (s, d, vs, vd, half_s, half_d)], kinds


def read_clip(path: Path, rate: float, stride: int, size: tuple[float, float]) -> Clip:
    """Turned so that vehicles drive along s, as the simulator's do. Absent actors are NaN."""
    people, cars = pd.read_csv(path), path.with_name(path.name.replace("_ped_", "_veh_"))
    people = people.assign(kind=PEDESTRIAN, velocity=people["vx_est"] + 1j * people["vy_est"], psi_est=0.0)
    axis = 0.0
    if cars.exists():
        driven = pd.read_csv(cars)
        axis = np.angle((driven["vel_est"].abs() * np.exp(2j * driven["psi_est"])).sum()) / 2
        driven = driven.assign(kind=CAR, velocity=driven["vel_est"] * np.exp(1j * driven["psi_est"]))
        people = pd.concat([people, driven])
    rows = people[people["frame"] % stride == 0]
    place = (rows["x_est"] + 1j * rows["y_est"]).to_numpy() * np.exp(-1j * axis)
    velocity = rows["velocity"].to_numpy() * np.exp(-1j * axis)
    cos, sin = (abs(part(rows["psi_est"].to_numpy() - axis)) for part in (np.cos, np.sin))
    halves = np.array([size[0] * cos + size[1] * sin, size[0] * sin + size[1] * cos]) / 2
    actor, actors = pd.factorize(pd.MultiIndex.from_frame(rows[["kind", "id"]]))
    step = (rows["frame"] - rows["frame"].min()).to_numpy() // stride
    states = np.full((step.max() + 1, len(actors), 6), np.nan)
    halves = np.where(rows["kind"] == CAR, halves, SIZES[PEDESTRIAN][0] / 2)
    states[step, actor] = np.array([place.real, place.imag + ASIDE, velocity.real, velocity.imag, *halves]).T
    return stride / rate, states, actors.get_level_values(0).to_numpy()


@numba.njit
def walk(forces, worlds, roads, actors, states, kinds, who, pace, path):
    """Fills `path` with where the simulator takes one person, who is in every row of `states`."""
    world, goal = worlds[0], states[-1, who]
    crossing = abs(goal[1] - states[0, who, 1]) > abs(goal[0] - states[0, who, 0])
    for step in range(len(states)):
        present = np.flatnonzero(~np.isnan(states[step, :, 0]))
        for row in present:
            if row != who or step == 0:
                actor = actors[row]
                actor.s, actor.d, actor.vs, actor.vd, actor.half_s, actor.half_d = states[step, row]
                actor.speed, actor.kind, actor.serial = math.hypot(actor.vs, actor.vd), kinds[row], row
        actors[who].walk.pace, world.actors = pace, len(present)
        path[step] = actors[who].s, actors[who].d
        order = present[np.argsort(np.array([actors[row].s for row in present]))]
        step_towards(
            forces, world, roads[0], actors, order, np.argmax(order == who), goal[0], goal[1], crossing
        )


def outcomes(clips: list[Clip], forces: Forces | None) -> Table:
    """Each person's mean error, and whether they touch somebody. Without forces they walk straight."""
    worlds, roads, rows = table(World, 1), table(Road, 1), []
    roads["side"] = 1.0
    for dt, everything, kinds in clips:
        worlds["step"], worlds["longest"] = dt, np.nanmax(everything[..., 4])
        actors = table(Actor, len(kinds))
        for who in np.flatnonzero(kinds == PEDESTRIAN):
            states = everything[~np.isnan(everything[:, who, 0])]
            if len(states) * dt < SHORTEST:
                continue
            real, path = states[:, who, :2], np.empty((len(states), 2))
            pace = np.hypot(*states[:, who, 2:4].T).mean()
            if forces:
                walk(forces, worlds, roads, actors, states, kinds, who, pace, path)
            else:
                done = np.minimum(pace * dt * np.arange(len(real)) / (math.dist(real[0], real[-1]) + 1e-9), 1)
                path = real[0] + done[:, None] * (real[-1] - real[0])
            others = np.delete(states[..., :2], who, axis=1) - path[:, None]
            touches = (np.hypot(others[..., 0], others[..., 1]) < TOUCHING).any()
            rows.append((np.hypot(*(path - real).T).mean(), touches))
    return np.array(rows)


def main() -> None:
    if "PASSLANE_DATA" not in os.environ:
        print("skipped: set PASSLANE_DATA to the folder that holds vci_citr and vci_dut")
        return
    data = Path(os.environ["PASSLANE_DATA"])
    clips = {
        name: [read_clip(path, *settings) for path in sorted((data / name).rglob("*_ped_filtered.csv*"))]
        for name, settings in SETS.items()
    }
    walkers = {"straight to the goal": None, "simulated": FORCES}
    if "--calibrate" in sys.argv:
        # A touch costs as much as a metre's error, or the fit would let people walk through each other.
        fitted = least(lambda trial: outcomes(clips["vci_citr"], Forces(**trial)).mean(axis=0).sum(), RANGES)
        walkers["calibrated now"] = Forces(**fitted)
        print(walkers["calibrated now"])
    rows = []
    for name, each in clips.items():
        for walker, forces in walkers.items():
            errors, touches = outcomes(each, forces).T
            rows.append([name, walker, len(errors), f"{errors.mean():.3f}", f"{touches.mean():.1%}"])
    print_table(["data", "walker", "people", "mean error (m)", f"within {TOUCHING} m of somebody"], rows)


if __name__ == "__main__":
    main()
