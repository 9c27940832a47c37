"""A lowered scenario."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from passlane.scenarios.judge.expectations import Expectations
from passlane.simulator.records import Table


class Binding(NamedTuple):
    """A cell that takes each episode's own value of a parameter."""

    table: str  # "worlds", "actors", "events", "weather" or "outages"
    row: int
    field: tuple[str, ...]
    parameter: str


@dataclass(frozen=True, eq=False)
class Plan:
    """A scenario, lowered: what the engine copies into a world to start an episode."""

    name: str
    description: str
    world: Table  # one World
    road: Table  # one Road
    sections: Table
    actors: Table  # the ego and the named actors
    names: tuple[str, ...]
    events: Table
    weather: Table  # one Weather
    outages: Table
    bindings: tuple[Binding, ...]
    expectations: Expectations
    known_failure: str  # the reason; empty if it should pass
    traffic_seed: int | None

    def name_of(self, serial: int) -> str:
        return (
            self.names[serial] if serial < len(self.names) else unused_name(f"traffic {serial}", self.names)
        )


def unused_name(name: str, taken: Container[str | None]) -> str:
    while name in taken:
        name += "'"
    return name
