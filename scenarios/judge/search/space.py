"""What a search may vary, as a unit cube and a seed."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.stats import qmc

from passlane.scenarios.describe.lowering import MISHAPS
from passlane.scenarios.describe.scenario import MAX_SEED, Cases, Scenario
from passlane.simulator.errors import InputError
from passlane.simulator.records import Table


class Point(NamedTuple):
    place: Table  # from 0 to 1 for each parameter that varies
    seed: int


class Space:
    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario, self.seed = scenario, seed
        self.columns = np.flatnonzero(scenario.low < scenario.high)
        varying = [scenario.parameters[column] for column in self.columns]
        self.levels = [None if each.continuous else np.unique(each.numbers) for each in varying]
        self.seeded = not varying or _uses_seed(scenario)

    @property
    def size(self) -> float:
        """How many different episodes there are."""
        counts = (math.inf if levels is None else float(len(levels)) for levels in self.levels)
        return math.inf if self.seeded else math.prod(counts)

    def everywhere(self) -> Iterator[Point]:
        """Every episode of a finite space."""
        counts = [len(levels) for levels in self.levels if levels is not None]
        for indices in itertools.product(*map(range, counts)):
            yield Point((np.array(indices) + 0.5) / counts, self.seed)

    def spread(self, rng: np.random.Generator) -> Iterator[Point]:
        """Without end, more evenly than chance would."""
        sobol = qmc.Sobol(max(1, len(self.columns)), seed=rng)
        places = (place for _ in itertools.count() for place in sobol.random(256))
        for number, place in enumerate(places):
            yield Point(place[: len(self.columns)], (self.seed + number * self.seeded) % (MAX_SEED + 1))

    def values(self, point: Point) -> Table:
        low, high = self.scenario.low, self.scenario.high
        values = low.copy()
        for column, levels, share in zip(self.columns, self.levels, point.place.tolist(), strict=True):
            if levels is None:
                values[column] = min(high[column], low[column] + share * (high[column] - low[column]))
            else:
                values[column] = levels[min(len(levels) - 1, int(share * len(levels)))]
        return values

    def cases(self, points: Sequence[Point]) -> Cases:
        seeds = np.array([point.seed for point in points], np.uint64)
        return Cases(self.scenario, seeds, np.array([self.values(point) for point in points]))


def _uses_seed(scenario: Scenario) -> bool:
    """Background traffic is drawn from the seed, and so is how long somebody stops halfway across."""
    plans = [scenario.plan]
    with suppress(InputError):  # every parameter at its top may be more than the file allows at once
        plans.append(scenario.plan_for(scenario.high))
    return scenario.plan.traffic_seed is None and any(
        plan.world["actors"][0] > plan.world["named"][0]
        or (plan.actors["walk"]["mishap"] == MISHAPS.index("stops")).any()
        for plan in plans
    )
