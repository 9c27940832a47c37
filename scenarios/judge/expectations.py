"""What a scenario expects of an episode, and the messages for what it did not get."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from passlane.scenarios.judge.metrics import METRICS, Metric
from passlane.simulator.documents import Document, Place, plain
from passlane.simulator.errors import suggestion
from passlane.simulator.state import ENDINGS
from passlane.simulator.units import Quantity, brief

ROUNDING = 1e-6  # so that `duration: 60` is met by 600 ticks of 0.1 s


@dataclass(frozen=True)
class Expectations:
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)
    endings: Sequence[str] = ()  # any of them
    states: Sequence[str] = ()  # entered in this order, perhaps with others between
    never: Sequence[str] = ()
    measures: Mapping[str, Metric] = field(default_factory=dict)  # the users' metrics that it names


def read_expectations(
    document: Document, written: dict[str, Any], registered: Mapping[str, Metric]
) -> Expectations:
    lists: dict[str, list[str]] = {"ended_by": [], "states": [], "never": []}
    bounds, known = {}, {**METRICS, **registered, "seed": Metric("", "")}
    for name, value in written.items():
        place = ("expect", name)
        if name in lists:
            lists[name] = [str(each) for each in (value if isinstance(value, list) else [value])]
        elif name in known:
            bounds[name] = _read_bounds(document, place, plain(value), known[name].unit)
        else:
            raise document.error(place, f"unknown key '{name}'; {suggestion(name, [*known, *lists])}")
    for ending in lists["ended_by"]:
        if ending not in ENDINGS[1:]:
            raise document.error(
                ("expect", "ended_by"), f"unknown ending '{ending}'; {suggestion(ending, ENDINGS[1:])}"
            )
    measures = {name: registered[name] for name in bounds if name in registered}
    return Expectations(bounds, lists["ended_by"], lists["states"], lists["never"], measures)


def _read_bounds(document: Document, place: Place, value: Any, unit: str) -> tuple[float, float]:
    limits = value if isinstance(value, dict) else {"min": value, "max": value}
    found = {"min": -math.inf, "max": math.inf}
    for key, limit in limits.items():
        if key not in found:
            raise document.error((*place, key), f"unknown key '{key}'; {suggestion(key, found)}")
        try:
            found[key] = math.inf if value is None else Quantity(unit).parse(limit)
        except ValueError as error:
            raise document.error(place, str(error)) from None
    if not limits or found["min"] > found["max"]:
        raise document.error(place, f"expected a value, or a min below a max, got {brief(value)}")
    return found["min"], found["max"]


def unmet(expected: Expectations, summary: dict[str, Any], states: Sequence[str] | None) -> Iterator[str]:
    """`states` is None when no chart drove, and expectations of the chart are then passed over."""
    for name, (low, high) in expected.bounds.items():
        value = math.inf if summary[name] is None else summary[name]
        if not low - ROUNDING <= value <= high + ROUNDING:
            known = METRICS.get(name) or expected.measures.get(name)
            unit = f" {known.unit}".rstrip() if known else ""
            wanted = (
                f"{low:g}" if low == high else f"at least {low:g}" if value < low else f"at most {high:g}"
            )
            yield f"{name} is {value:.6g}{unit}, expected {wanted}{unit}"
    if expected.endings and summary["ended_by"] not in expected.endings:
        yield f"ended by {summary['ended_by']}, expected {' or '.join(expected.endings)}"
    if states is None:
        return
    at = 0
    for number, wanted in enumerate(expected.states):
        # A direct transition may start from the state that the item before it ended on.
        at = _find(states, wanted, at - (number > 0 and "->" in wanted))
        if not at:
            after = f" after {expected.states[number - 1]}" if number else ""
            shown = ", ".join([*states[:30], "..."] if len(states) > 30 else states)
            yield f"never entered {wanted}{after}; the states were {shown}"
            break
    for banned in expected.never:
        if _find(states, banned, 0):
            yield f"entered {banned}, expected never to"


def steps_of(item: str) -> list[str]:
    """`follow -> yield` is one state straight after another."""
    return [name.strip() for name in item.split("->")]


def _find(states: Sequence[str], item: str, start: int) -> int:
    """One past the end of its first match from `start` on, or 0."""
    steps = steps_of(item)
    for end in range(start + len(steps), len(states) + 1):
        if all(map(is_within, states[end - len(steps) : end], steps)):
            return end
    return 0


def is_within(state: str, name: str) -> bool:
    return state == name or state.startswith(name + ".")
