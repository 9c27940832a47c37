"""A scenario: a file, read once, from which any number of episodes are cast."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from passlane.scenarios.describe.library import built_in, find_scenario
from passlane.scenarios.describe.lowering import Lowering
from passlane.scenarios.describe.parameters import read_parameters, substitute
from passlane.scenarios.describe.plan import Plan
from passlane.scenarios.describe.schema import ScenarioFile
from passlane.scenarios.judge.metrics import REGISTERED
from passlane.simulator.documents import Document, plain, read_document
from passlane.simulator.errors import InputError
from passlane.simulator.records import Table
from passlane.simulator.units import Drawn, brief

MAX_SEED = 2**64 - 1
KEPT_PLANS = 256
CHECKED_OPTIONS = 20  # of each parameter, before anything runs


class Scenario:
    """A parameter that only fills table cells is written in for each episode.

    Any other is structural: the file is lowered again for each of its values.
    """

    def __init__(self, document: Document, overrides: Mapping[str, Any] | None = None) -> None:
        if not isinstance(document.data, dict):
            raise document.error((), "expected a scenario, with at least `road` and `ego`")
        self.document, self.overrides = document, dict(overrides or {})
        self.metrics = dict(REGISTERED)  # kept, so that they reach the workers with it
        self.parameters = read_parameters(document, self.overrides)
        self.columns = {parameter.name: column for column, parameter in enumerate(self.parameters)}
        self.low, self.high = np.array([parameter.extremes for parameter in self.parameters]).reshape(-1, 2).T
        self.structural = np.array([bool(parameter.options) for parameter in self.parameters], bool)
        self._plans: dict[bytes, Plan] = {}
        self._typical = np.array(
            [np.mean(p.extremes) if p.continuous else p.numbers[0] for p in self.parameters]
        )
        self.plan, uses = self._lower(self._typical)
        self._cut_tails(uses)
        self._check_extremes()

    @property
    def name(self) -> str:
        return self.plan.name

    def cast(self, seeds: Sequence[int] | Table) -> "Cases":
        numbers = (
            seeds if isinstance(seeds, np.ndarray) else np.array(list(map(check_seed, seeds)), np.uint64)
        )
        values = np.empty((len(numbers), len(self.parameters)))
        for column, parameter in enumerate(self.parameters):
            values[:, column] = parameter.draw(numbers).clip(self.low[column], self.high[column])
        return Cases(self, numbers, values)

    def plan_for(self, values: Table) -> Plan:
        key = values[self.structural].tobytes()
        if (plan := self._plans.get(key)) is None:
            if len(self._plans) >= KEPT_PLANS:
                self._plans.clear()
            plan = self._plans[key] = self._lower(values)[0]
        return plan

    def _lower(self, values: Table) -> tuple[Plan, list[Drawn]]:
        data, uses = substitute(self.document, self.parameters, values.tolist())
        try:
            lowering = Lowering(self.document, self.document.validate(ScenarioFile, data), self.metrics)
            plan = lowering.plan()
        except InputError as error:
            varying = {use.parameter: use for use in uses if use.random or use.parameter in self.overrides}
            if not varying or "unknown key" in str(error):
                raise
            shown = [f"{name} = {use:g}" for name, use in varying.items()]
            raise InputError(f"{error} (with {', '.join(shown[:8])})") from None
        for use in uses:
            self.structural[self.columns[use.parameter]] |= id(use) not in lowering.copied
        return plan, uses

    def _cut_tails(self, uses: list[Drawn]) -> None:
        """A normal distribution is held within what its fields can take."""
        for use in uses:
            if self.parameters[column := self.columns[use.parameter]].kind == "normal":
                self.low[column] = max(self.low[column], use.low)
                self.high[column] = min(self.high[column], use.high)

    def _check_extremes(self) -> None:
        """Fail now, not in the thousandth episode, if a parameter can take a value that its field cannot."""
        self._plans[self._typical[self.structural].tobytes()] = self.plan
        if (self.low < self.high).any():
            self._lower(np.where(self.structural, self._typical, self.low))
            self._lower(np.where(self.structural, self._typical, self.high))
        for column in np.flatnonzero(self.structural & (self.low < self.high)):
            parameter, values = self.parameters[column], self._typical.copy()
            ends = self.low[column], self.high[column]
            for value in ends if parameter.continuous else parameter.numbers[:CHECKED_OPTIONS]:
                values[column] = value
                self.plan_for(values)


@dataclass(frozen=True, eq=False)
class Cases:
    """Episodes of one scenario, not yet played."""

    scenario: Scenario
    seeds: Table  # [episodes] of uint64
    values: Table  # [episodes, parameters]

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, which: slice | Table) -> "Cases":
        return Cases(self.scenario, self.seeds[which], self.values[which])

    def by_plan(self) -> Iterator[tuple[Plan, Table]]:
        """Each distinct plan, with the episodes that share it."""
        scenario = self.scenario
        shapes = self.values[:, scenario.structural]
        if (shapes == shapes[0]).all():
            yield scenario.plan_for(self.values[0]), np.arange(len(self))
            return
        _, first, which = np.unique(shapes, axis=0, return_index=True, return_inverse=True)
        for number, episode in enumerate(first):
            yield scenario.plan_for(self.values[episode]), np.flatnonzero(which == number)

    def parameters(self, episode: int) -> dict[str, Any]:
        held = zip(self.scenario.parameters, self.values[episode].tolist(), strict=True)
        return {parameter.name: plain(parameter.value(value)) for parameter, value in held}


def singles(entries: Iterable[Cases]) -> Iterator[Cases]:
    return (cases[number : number + 1] for cases in entries for number in range(len(cases)))


def check_seed(seed: object) -> int:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or not 0 <= seed <= MAX_SEED:
        raise InputError(f"a seed must be a whole number from 0 to {MAX_SEED}, got {seed!r}")
    return int(seed)


def load_scenario(source: str | Path | Scenario, parameters: Mapping[str, Any] | None = None) -> Scenario:
    """A built-in scenario by name, or a file."""
    if parameters is not None and not isinstance(parameters, Mapping):
        raise InputError(f"`parameters` maps names to values, got {brief(parameters)}")
    if isinstance(source, Scenario):
        return Scenario(source.document, {**source.overrides, **parameters}) if parameters else source
    path = find_scenario(source)
    if not parameters and built_in().get(path.stem) == path:
        return _built_in(path)
    return Scenario(read_document(path), parameters)


@lru_cache
def _built_in(path: Path) -> Scenario:
    return Scenario(read_document(path))
