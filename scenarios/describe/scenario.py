"""A scenario: a file, read once, from which any number of episodes are cast."""

from collections.abc import Iterator, Mapping, Sequence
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
from passlane.simulator.documents import Document, plain, read_document
from passlane.simulator.errors import InputError
from passlane.simulator.records import Table

MAX_SEED = 2**64 - 1
KEPT_PLANS = 256


class Scenario:
    """A parameter that only fills table cells is written in for each episode.

    Any other is structural: the file is lowered again for each of its values.
    """

    def __init__(self, document: Document, overrides: Mapping[str, Any] | None = None) -> None:
        if not isinstance(document.data, dict):
            raise document.error((), "expected a scenario, with at least `road` and `ego`")
        self.document, self.overrides = document, dict(overrides or {})
        self.parameters = read_parameters(document, self.overrides)
        self.columns = {parameter.name: column for column, parameter in enumerate(self.parameters)}
        self.low, self.high = np.array([parameter.extremes for parameter in self.parameters]).reshape(-1, 2).T
        self.structural = np.array([bool(parameter.options) for parameter in self.parameters], bool)
        self._plans: dict[bytes, Plan] = {}
        self._typical = np.array(
            [np.mean(p.extremes) if p.continuous else p.numbers[0] for p in self.parameters]
        )
        self.plan = self._lower(self._typical)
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
            plan = self._plans[key] = self._lower(values)
        return plan

    def _lower(self, values: Table) -> Plan:
        data, uses = substitute(self.document, self.parameters, values.tolist())
        try:
            lowering = Lowering(self.document, self.document.validate(ScenarioFile, data))
            plan = lowering.plan()
        except InputError as error:
            shown = [
                f"{use.parameter} = {use:g}" for use in uses if use.random or use.parameter in self.overrides
            ]
            note = (
                f" (with {', '.join(list(dict.fromkeys(shown))[:8])})"
                if shown and "unknown key" not in str(error)
                else ""
            )
            raise InputError(f"{error}{note}") from None
        for use in uses:
            column = self.columns[use.parameter]
            self.structural[column] |= id(use) not in lowering.copied
            if self.parameters[column].kind == "normal":  # its tails are cut to what its fields can take
                self.low[column], self.high[column] = (
                    max(self.low[column], use.low),
                    min(self.high[column], use.high),
                )
        return plan

    def _check_extremes(self) -> None:
        """Fail now, not in the thousandth episode, if a parameter can take a value that its field cannot."""
        self._plans[self._typical[self.structural].tobytes()] = self.plan
        if (self.low < self.high).any():
            self._lower(np.where(self.structural, self._typical, self.low))
            self._lower(np.where(self.structural, self._typical, self.high))
        for column in np.flatnonzero(self.structural & (self.low < self.high)):
            parameter, values = self.parameters[column], self._typical.copy()
            for values[column] in (
                (self.low[column], self.high[column]) if parameter.continuous else parameter.numbers[:20]
            ):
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


def check_seed(seed: object) -> int:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or not 0 <= seed <= MAX_SEED:
        raise InputError(f"a seed must be a whole number from 0 to {MAX_SEED}, got {seed!r}")
    return int(seed)


def load_scenario(source: str | Path | Scenario, parameters: Mapping[str, Any] | None = None) -> Scenario:
    """A built-in scenario by name, or a file."""
    if isinstance(source, Scenario):
        return Scenario(source.document, {**source.overrides, **parameters}) if parameters else source
    path = find_scenario(source)
    if not parameters and built_in().get(path.stem) == path:
        return _built_in(path)
    return Scenario(read_document(path), parameters)


@lru_cache
def _built_in(path: Path) -> Scenario:
    return Scenario(read_document(path))
