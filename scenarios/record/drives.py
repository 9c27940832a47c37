"""Drives in closed loop by a simulated driver or a model, and what is noted of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from passlane.decision.mind import FOLLOW
from passlane.decision.model import load_model
from passlane.decision.simulated import DRIVERS, SimulatedDriver
from passlane.scenarios.describe.scenario import Cases, Scenario
from passlane.scenarios.play.heat import Heat
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.record.logbook import Logbook
from passlane.scenarios.record.opportunities import Opportunities, Opportunity
from passlane.scenarios.record.situations import in_turn
from passlane.simulator.errors import InputError, suggestion
from passlane.simulator.records import Table
from passlane.simulator.state import NOBODY

AT_ONCE = 250  # episodes in a heat
FOLLOWED = 40  # episodes of a simulated run that go to the following file; a style has few numbers to fit
SAMPLE = ("time", "speed", "acceleration", "speed_limit", "gap", "leader_speed")


def find_driver(name: str) -> SimulatedDriver:
    if name not in DRIVERS:
        raise InputError(f"unknown driver '{name}'; {suggestion(name, DRIVERS)}")
    return DRIVERS[name]


def simulate(
    driver: SimulatedDriver,
    entries: Sequence[Cases],
    report: Callable[[Heat, Opportunity], None] | None = None,
) -> Iterator[Heat]:
    """The heat at each tick. The driver judges each opportunity once, with noise drawn from its seed."""
    heat = Heat(entries, load_setup(model=replace(load_model(), style=driver.style)))
    chances = Opportunities(heat, lambda chance: report(heat, chance) if report else None)
    randoms = [np.random.default_rng(seed) for seed in heat.engine.seeds.tolist()]
    for _ in heat.ticks():
        if opened := chances.look():
            keenness = driver.keenness(np.array([chance.features for chance in opened]))
            for chance, keen in zip(opened, keenness.tolist(), strict=True):
                chances.answer(chance.world, bool(driver.dares(keen, randoms[chance.world])))
        yield heat


def record_simulated(
    driver: SimulatedDriver, situations: dict[str, Scenario], episodes: int, logbook: Logbook
) -> Iterator[int]:
    """Yields each episode's seed once it is recorded."""
    names, first = list(situations), logbook.first_seed

    def note(heat: Heat, chance: Opportunity) -> None:
        seed = int(heat.engine.seeds[chance.world])
        logbook.note(names[seed % len(names)], seed, chance)

    for entries in in_turn(list(situations.values()), range(first, first + episodes), AT_ONCE):
        seeds = [seed for cases in entries for seed in cases.seeds.tolist()]
        followed = sorted(
            (w for w, seed in enumerate(seeds) if seed < first + FOLLOWED), key=seeds.__getitem__
        )
        ticks = [
            (sample(heat)[followed], at_ease(heat)[followed])
            for heat in simulate(driver, entries, note)
            if followed
        ]
        if followed:
            samples, kept = (np.stack(part, axis=1) for part in zip(*ticks, strict=True))
            for w, rows, keep in zip(followed, samples, kept, strict=True):
                logbook.note_following(seeds[w], rows[keep])
        yield from seeds


def sample(heat: Heat) -> Table:
    """SAMPLE for each world. With no leader, the gap and its speed are NaN."""
    me, scenes = heat.engine.senses, heat.stack.scenes
    limit = heat.engine.sections["speed_limit"][np.arange(len(me)), me["section"]]
    leader = (
        np.where(scenes["leader"] == NOBODY, np.nan, scenes[name]) for name in ("leader_gap", "leader_speed")
    )
    return np.column_stack([me["time"], me["speed"], me["acceleration"], limit, *leader])


def at_ease(heat: Heat) -> Table:
    """Where the ego is only cruising or following, in its own lane."""
    stack = heat.stack
    return heat.engine.senses["running"] & (stack.minds["behaviour"] <= FOLLOW) & ~stack.scenes["astray"]
