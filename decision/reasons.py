"""Decisions in words, with the numbers that were compared."""

import math
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from passlane.decision.chart import GUARD_NUMBERS, Chart, Edge
from passlane.decision.guards import GUARDS, Guard
from passlane.decision.mind import CRUISE, FOLLOW, PASS, PREPARE, PULL_OUT
from passlane.decision.wording import GUARD_WORDS, NO_LEADER
from passlane.simulator.records import Table

BOUNDLESS = 1e5  # from here on, a number only stands for the lack of any limit


@dataclass(frozen=True)
class Finding:
    """What one guard found."""

    guard: str
    holds: bool
    meaning: str  # in plain words
    numbers: str = ""  # the comparison in words, if it says anything more
    has: float | None = None  # None if it is not finite
    needs: float | None = None
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.meaning} ({self.numbers})" if self.numbers else self.meaning


@dataclass(frozen=True, eq=False)
class Transition:
    time: float  # s
    edge: Edge
    checks: Table  # [guard, (what there was, what was needed)]

    @property
    def source(self) -> str:
        return self.edge.source

    @property
    def destination(self) -> str:
        return self.edge.destination

    @property
    def findings(self) -> list[Finding]:
        """Of all its guards, any that had to fail first."""
        guards = sorted(self.edge.guards, key=lambda guard: guard[1])
        return [finding(name, self.checks, wanted) for name, wanted in guards]

    @property
    def reasons(self) -> list[str]:
        """The guards that fired it, any that had to fail first. One with nothing to measure is left out."""
        names = [name for name, _ in sorted(self.edge.guards, key=lambda guard: guard[1])]
        measured = [
            name for name in names if name not in GUARD_NUMBERS or not GUARDS[GUARD_NUMBERS[name]].facts
        ]
        telling = [
            name
            for name in measured
            if name not in GUARD_NUMBERS or _telling(self.checks[GUARD_NUMBERS[name]])
        ]
        return [describe(name, self.checks) for name in dict.fromkeys([*(measured or names)[:1], *telling])]

    @property
    def reason(self) -> str:
        return "; ".join(self.reasons)

    @property
    def headline(self) -> str:
        return "; ".join(self.reasons[:2])

    def __repr__(self) -> str:
        return f"{self.time:.1f} s  {self.source} -> {self.destination}: {self.reason}"


def holds(name: str, checks: Table) -> bool:
    has, needs = checks[GUARD_NUMBERS[name]]
    return bool(has <= needs if GUARDS[GUARD_NUMBERS[name]].at_most else has >= needs)


def describe(name: str, checks: Table) -> str:
    """As in "oncoming gap 9.1 s, needs 9.5 s"."""
    if name not in GUARD_NUMBERS:
        return name
    guard, (has, needs) = GUARDS[GUARD_NUMBERS[name]], checks[GUARD_NUMBERS[name]]
    if guard.facts:
        return guard.facts[holds(name, checks)]
    if not abs(has) < BOUNDLESS:
        word = "nobody to pass" if math.isnan(has) else guard.nothing if has > 0 else "none"
        return f"{guard.label}: {word}"
    # Enough digits to tell the two apart.
    least = 1 if guard.unit else 2
    digits = next((n for n in range(least, 5) if round(has, n) != round(needs, n)), least)
    if not math.isfinite(needs):
        return f"{guard.label} {_amount(has, guard, digits)}"
    return f"{guard.label} {_amount(has, guard, digits)}, {guard.relation} {_amount(needs, guard, digits)}"


def finding(name: str, checks: Table, wanted: bool = True) -> Finding:
    """A Python guard leaves no numbers, so it is taken to have answered as `wanted`."""
    if name not in GUARD_NUMBERS:
        return Finding(name, wanted, f"the Python guard {name} says {'yes' if wanted else 'no'}")
    guard, held = GUARDS[GUARD_NUMBERS[name]], holds(name, checks)
    has, needs = (float(n) if math.isfinite(n) else None for n in checks[GUARD_NUMBERS[name]])
    if guard.facts:
        return Finding(name, held, guard.facts[held], "", has, needs, guard.unit)
    if name in ("leader_near", "close_enough") and has is None:
        return Finding(name, held, NO_LEADER, "", has, needs, guard.unit)
    meaning = GUARD_WORDS.get(name, (f"{name} fails", f"{name} holds"))[held]
    numbers = describe(name, checks) if has is not None and abs(has) < BOUNDLESS else ""
    return Finding(name, held, meaning, numbers, has, needs, guard.unit)


def obstacles(edge: Edge, checks: Table) -> list[str]:
    """Why an edge did not fire."""
    against = [describe(name, checks) for name in _against(edge, checks)]
    return against or [str(each) for each in _python_objection(edge)]


def hindrances(chart: Chart, state: str, checks: Table, tried: bool = True) -> list[Finding]:
    """What stands against the easiest way through the chart from a state to pulling out.

    At the tick that enters a state its edges are not `tried`, so no Python guard can have refused.
    """
    route = route_to_passing(chart, state, checks)
    if route is None:
        return [Finding("", False, f"the chart has no way from {state} to pulling out")]
    names: list[str] = []
    for edge in route:
        names += _against(edge, checks)
        if tried and edge is route[0] and not names and (objection := _python_objection(edge)):
            return objection
        # Until it has somebody to pass, the later guards measure nothing.
        if names and chart.behaviours[chart.leaves.index(edge.destination)] != PREPARE:
            break
    if "driver_wants" in names and math.isnan(checks[GUARD_NUMBERS["driver_wants"], 0]):
        # The model was not asked, and the reason for that is the whole answer.
        names = [name for name in ("leader_near", "passing_lane_exists") if not holds(name, checks)] or names
    return [finding(name, checks) for name in dict.fromkeys(names)]


def why_not_overtaking(chart: Chart, state: str, checks: Table) -> list[str]:
    """In few words, for the window."""
    return [each.numbers or each.meaning for each in hindrances(chart, state, checks)]


def route_to_passing(chart: Chart, state: str, checks: Table) -> list[Edge] | None:
    """The way with the fewest guards against it, and then the shortest, through ordinary driving only."""
    order = count()
    queue: list[tuple[int, int, int, str, list[Edge]]] = [(0, 0, next(order), state, [])]
    visited = set()
    while queue:
        cost, _, _, leaf, route = heappop(queue)
        number = chart.leaves.index(leaf)
        if chart.behaviours[number] in (PULL_OUT, PASS):
            return route
        if leaf in visited or (route and chart.behaviours[number] not in (CRUISE, FOLLOW, PREPARE)):
            continue
        visited.add(leaf)
        for edge in chart.edges[chart.first_rule[number] : chart.first_rule[number + 1]]:
            longer = cost + len(_against(edge, checks)), len(route) + 1
            heappush(queue, (*longer, next(order), edge.destination, [*route, edge]))
    return None


def _against(edge: Edge, checks: Table) -> list[str]:
    return [name for name, wanted in edge.guards if name in GUARD_NUMBERS and holds(name, checks) != wanted]


def _python_objection(edge: Edge) -> list[Finding]:
    """If no built-in guard was against an edge that did not fire, one of its Python guards was."""
    names = " or ".join(name for name, _ in edge.guards if name not in GUARD_NUMBERS)
    return [Finding(names, False, f"the Python guard {names} does not allow it")] if names else []


def _telling(check: Table) -> bool:
    return bool(math.isfinite(check[1]) and check[0] < BOUNDLESS)


def _amount(value: float, guard: Guard, digits: int) -> str:
    if abs(value) >= BOUNDLESS:
        return "any distance" if guard.unit == "m" else "any"
    text = f"{value:z.{digits}f}"
    return f"{text} {guard.unit}" if guard.unit else text.rstrip("0").rstrip(".")
