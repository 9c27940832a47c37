"""The collision warning's false and missed alarms in town, on realistic sensors. Run by uncertainty.py.

The truth is the braking that the stack's own scene model asks for when it is fed the true world.
"""

import numba
import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, label

from passlane.decision.stack import Stack
from passlane.perception.tracks import sense_world
from passlane.scenarios.describe.scenario import load_scenario
from passlane.scenarios.play.heat import Heat
from passlane.scenarios.play.policies import load_setup
from passlane.simulator.layout import poses

SLACK = np.ones(11, bool)  # ticks: half a second either side
LASTING = np.ones(3, bool)  # ticks for which a danger must last to deserve a warning


@numba.njit(_nrt=False)
def sense_truth(worlds, roads, sections, actors, order, senses, tracks):
    for w in range(len(worlds)):
        sense_world(worlds[w], roads[w], sections[w], actors[w], order[w], senses[w], tracks[w])


def braking_without_a_map(engine):
    """What a warning that knows no road would ask for: it takes the car to hold its present curve."""
    me, tracks, ego = engine.senses[:, None], engine.tracks, engine.actors[:, :1]
    near = (np.arange(tracks.shape[1]) < me["tracks"]) & (tracks["x"] > 0) & (tracks["x"] < 100)
    w, row = np.nonzero(near)
    me, track, ego = me[w, 0], tracks[w, row], ego[w, 0]
    x, y, _ = poses(engine.plans[0].sections, me["s"] + track["x"], track["y"])
    seen = (x - ego["x"] + 1j * (y - ego["y"])) * np.exp(-1j * ego["heading"])
    gap = np.maximum(seen.real - track["half_x"] - me["half_x"], 0.01)
    closing = np.maximum(me["speed"] - track["vx"], 1e-6)
    aside = seen.imag - ego["curvature"] * seen.real**2 / 2 + track["vy"] * np.minimum(gap / closing, 3)
    needed = np.zeros(len(engine.worlds))
    in_path = abs(aside) < track["half_y"] + me["width"] / 2 + 0.3
    np.maximum.at(needed, w, in_path * closing**2 / (2 * gap))
    return needed


def play(seeds, setup):
    """[signal, world, tick]: the true threat, the warning, an emergency, and the mapless braking."""
    heat, oracle = Heat([load_scenario("urban").cast(seeds)], setup), Stack(setup.logic, len(seeds))
    engine, rows = heat.engine, []
    senses, tracks, controls = engine.senses.copy(), engine.tracks.copy(), engine.controls.copy()
    for _ in heat.ticks():
        sense_truth(engine.worlds, engine.roads, engine.sections, engine.actors, engine.order, senses, tracks)
        oracle.minds[:] = heat.stack.minds
        oracle.minds["acted"] = False
        oracle.decide(engine.roads, engine.sections, senses, tracks, controls)
        signals = oracle.scenes["threat"], heat.stack.minds["warning"], engine.controls["emergency"]
        rows.append(np.array([*signals, braking_without_a_map(engine)]) * engine.senses["running"])
    return np.moveaxis(rows, 0, -1), engine.scores["distance"].sum() / 1000


def unmatched(these, those):
    """How many runs of one signal there are, and how many of them have none of another near."""
    runs, count = label(binary_dilation(these, SLACK))
    return np.array([count, count - len(np.unique(runs[those & (runs > 0)]))])


def alarms(seeds: range) -> bool:
    setup = load_setup(sensors="realistic")
    config, totals, km = setup.logic.config, np.zeros((5, 2), int), 0.0
    for first in range(0, len(seeds), 128):
        signals, distance = play(seeds[first : first + 128], setup)
        km += distance
        for truth, warned, braked, mapless in zip(*signals, strict=True):
            real, danger = truth >= config.braking, binary_opening(truth >= config.max_braking, LASTING)
            warned, mapless = warned > 0, mapless >= config.warning_braking
            pairs = (warned, real), (danger, warned), (mapless, real), (danger, mapless), (braked > 0, real)
            totals += [unmatched(*pair) for pair in pairs]
    print(f"warnings in {len(seeds):,} urban episodes, {km:,.0f} km")
    for name, ((given, false), (dangers, missed)) in (("with", totals[:2]), ("without", totals[2:4])):
        print(f"  {name} the map: {false} false of {given}; {missed} missed of {dangers} dangers")
    needless = 1000 * totals[4, 1] / km
    print(f"  needless emergencies: {totals[4, 1]} of {totals[4, 0]}, {needless:.1f} per 1,000 km")
    return needless < 1
