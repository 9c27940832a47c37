"""Decisions in words, with the numbers that were compared."""

import math
from dataclasses import dataclass

from passlane.decision.chart import GUARD_NUMBERS, Chart, Edge
from passlane.decision.guards import GUARDS, Guard
from passlane.simulator.records import Table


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
    if not math.isfinite(has):
        return f"{guard.label}: {'nobody to pass' if math.isnan(has) else guard.nothing}"
    # Enough digits to tell the two apart.
    least = 1 if guard.unit else 2
    digits = next((n for n in range(least, 5) if round(has, n) != round(needs, n)), least)
    if not math.isfinite(needs):
        return f"{guard.label} {_amount(has, guard, digits)}"
    return f"{guard.label} {_amount(has, guard, digits)}, {guard.relation} {_amount(needs, guard, digits)}"


def obstacles(edge: Edge, checks: Table) -> list[str]:
    """Why an edge did not fire. If it names Python guards and nothing else was against it, they were."""
    against = [
        name for name, wanted in edge.guards if name in GUARD_NUMBERS and holds(name, checks) != wanted
    ]
    return [
        describe(name, checks) for name in against or [n for n, _ in edge.guards if n not in GUARD_NUMBERS]
    ]


def why_not_overtaking(chart: Chart, state: str, checks: Table) -> list[str]:
    """What stands against the shortest way through the chart from a state to pulling out."""
    routes: dict[str, list[Edge]] = {state: []}
    reached = [state]
    for leaf in reached:
        for edge in chart.edges[
            chart.first_rule[chart.leaves.index(leaf)] : chart.first_rule[chart.leaves.index(leaf) + 1]
        ]:
            if edge.destination not in routes:
                routes[edge.destination] = [*routes[leaf], edge]
                reached.append(edge.destination)
    if "overtake.pull_out" not in routes:
        return [f"the chart has no way from {state} to overtake.pull_out"]
    reasons: list[str] = []
    for edge in routes["overtake.pull_out"]:
        reasons += obstacles(edge, checks)
        if reasons and edge.destination != "overtake.prepare":
            break
    return list(dict.fromkeys(reasons))


def _telling(check: Table) -> bool:
    return bool(math.isfinite(check[1]) and check[0] < 1e5)


def _amount(value: float, guard: Guard, digits: int) -> str:
    text = f"{value:.{digits}f}" if abs(value) < 1e5 else "any"
    return f"{text} {guard.unit}" if guard.unit else text.rstrip("0").rstrip(".")
