"""The situations that a driver is recorded in."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from passlane.scenarios.describe.scenario import Cases, Scenario, check_seed, load_scenario

EVERYDAY = {
    f"everyday-{path.stem}": path for path in sorted(Path(__file__).with_name("everyday").glob("*.yaml"))
}


def load_situations(source: str | None = None) -> dict[str, Scenario]:
    """One scenario or else all the everyday ones, under the names by which they can be loaded again."""
    if source is None or source in EVERYDAY:
        return {name: _everyday(name) for name in ([source] if source else EVERYDAY)}
    return {source: load_scenario(source)}


@cache
def _everyday(name: str) -> Scenario:
    return load_scenario(EVERYDAY[name])


def in_turn(situations: Sequence[Scenario], seeds: range, at_once: int) -> Iterator[list[Cases]]:
    """Heats of consecutive seeds. A seed picks its situation, so a later run takes up the rotation."""
    check_seed(seeds[-1])
    count = len(situations)
    for first in range(seeds.start, seeds.stop, at_once):
        heat = range(first, min(first + at_once, seeds.stop))
        yield [situations[seed % count].cast(heat[n::count]) for n, seed in enumerate(heat[:count])]
