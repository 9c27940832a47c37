"""Choosing a transition: by the lowered table in a kernel, or through the library for Python guards."""

from types import SimpleNamespace
from typing import Any

from passlane.decision.chart import GUARD_NUMBERS, Chart, build_machine
from passlane.simulator.jit import kernel
from passlane.simulator.records import Table
from passlane.simulator.state import NOBODY


@kernel
def walk(minds: Table, rules: Table, first_rule: Table, chosen: Table) -> None:
    """At most one transition per world: the first rule of its state that its guards allow."""
    for w in range(len(minds)):
        holding, chosen[w] = minds[w].holding, NOBODY
        for row in range(first_rule[minds[w].state], first_rule[minds[w].state + 1]):
            if holding & rules[row].must == rules[row].must and not holding & rules[row].must_not:
                chosen[w] = row
                break


class LibraryWalker:
    """The same choice, made by `transitions` itself."""

    def __init__(self, chart: Chart) -> None:
        self.chart, self.machine = chart, build_machine(chart.spec)
        self.rows = {
            (edge.source, edge.declared): row for row, edge in reversed(list(enumerate(chart.edges)))
        }
        self.model = _Guards(chart)
        self.machine.add_model(self.model)

    def choose(self, state: int, holding: int, situation: SimpleNamespace | None = None) -> int:
        fired: list[int] = []
        self.model.holding, self.model.situation = int(holding), situation
        self.machine.set_state(self.chart.leaves[state], self.model)
        if self.chart.edges:
            self.model.tick(fired)
        return self.rows[self.chart.leaves[state], fired[0]] if fired else NOBODY


class _Guards:
    """The machine's model, on which the library looks guards up by name."""

    holding = 0
    situation: SimpleNamespace | None = None

    def __init__(self, chart: Chart) -> None:
        self.python_guards = chart.python_guards

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("python_guards", ()):
            return lambda _: bool(self.python_guards[name](self.situation))
        if name in GUARD_NUMBERS:
            return lambda _: bool(self.holding >> GUARD_NUMBERS[name] & 1)
        raise AttributeError(name)
