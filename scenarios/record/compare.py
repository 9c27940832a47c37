"""A driver and a model in the same episodes."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from passlane.decision.model import DriverModel
from passlane.scenarios.describe.scenario import Cases
from passlane.scenarios.play.heat import Heat
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.record.drives import SAMPLE, find_driver, sample, simulate
from passlane.scenarios.record.situations import load_situations
from passlane.simulator.records import Table

Model = str | Path | DriverModel


class Drive(NamedTuple):
    series: dict[str, Table]  # by the names in drives.SAMPLE, a value per tick
    overtakes: int
    distance: float  # m


def drive_model(episodes: Iterable[tuple[str, int]], model: Model) -> list[Drive]:
    """`episodes` are (scenario, seed) pairs, as a recording gives them."""
    heat = Heat(_cast(episodes), load_setup(model=model))
    return _drives(heat for _ in heat.ticks())


def drive_simulated(episodes: Iterable[tuple[str, int]], driver: str) -> list[Drive]:
    """The very drives that were recorded. `driver` is `normal` or `simulated normal`, and so on."""
    return _drives(simulate(find_driver(driver.removeprefix("simulated ")), _cast(episodes)))


def drive_both(episodes: Sequence[tuple[str, int]], driver: str, model: Model) -> list[tuple[Drive, Drive]]:
    """The simulated driver's drive and the model's, for each episode."""
    return list(zip(drive_simulated(episodes, driver), drive_model(episodes, model), strict=True))


def _cast(episodes: Iterable[tuple[str, int]]) -> list[Cases]:
    return [load_situations(name)[name].cast([int(seed)]) for name, seed in episodes]


def _drives(ticks: Iterator[Heat]) -> list[Drive]:
    samples, lengths = [], np.array(1)
    for heat in ticks:
        samples.append(sample(heat))
        lengths = lengths + heat.engine.senses["running"]
    return [
        Drive(
            dict(zip(SAMPLE, rows[:length].T, strict=True)),
            result.summary["overtakes"],
            result.summary["distance"],
        )
        for rows, length, result in zip(np.stack(samples, axis=1), lengths, heat.results(), strict=True)
    ]
