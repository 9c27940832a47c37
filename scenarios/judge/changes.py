"""How an episode differs from its baseline: for better or worse, and where it first went another way."""

import math
from dataclasses import dataclass
from itertools import zip_longest

from passlane.decision.reasons import obstacles
from passlane.scenarios.describe.scenario import Cases
from passlane.scenarios.judge.baseline import AMOUNTS, COUNTS, Behaviour
from passlane.scenarios.judge.metrics import METRICS
from passlane.scenarios.judge.result import Result
from passlane.scenarios.play.heat import Heat
from passlane.scenarios.play.policies import Setup

# Allowed differences in s, d and speed. Rounding elsewhere can move a transition by one tick, and from
# there on the path moves by about a tick's worth too.
EXACT, A_TICK_APART = (0.05, 0.03, 0.03), (2.5, 0.4, 0.6)
PATH = (("station", "m"), ("offset", "m"), ("speed", "m/s"))
NEAR_MISS = 4.0  # s; times to collision above this are all equally good


@dataclass(frozen=True)
class Change:
    verdict: str  # "worse", "better", "different", or "new" if the baseline lacks it
    divergence: str = ""
    outcome: str = ""  # the numbers that changed
    time: float | None = None

    def __str__(self) -> str:
        if self.verdict == "new":
            return "new: it is not in the baseline"
        return f"{self.verdict}: {self.divergence}" + (f" ({self.outcome})" if self.outcome else "")


def compare(
    was: Behaviour | None, now: Behaviour, case: Cases, result: Result, setup: Setup | None
) -> Change | None:
    """With a setup, the episode is played again to find why a transition did not fire."""
    if was is None:
        return Change("new")
    step = float(case.scenario.plan_for(case.values[0]).world["step"][0])
    same_states = [name for _, name in was.states] == [name for _, name in now.states]
    slips = [abs(old[0] - new[0]) for old, new in zip(was.states, now.states, strict=False)]
    in_time = same_states and max(slips, default=0) <= 1.01 * step
    slipped = (
        min(old[0], new[0]) for old, new in zip(was.states, now.states, strict=False) if old[0] != new[0]
    )
    off_path = _path_divergence(was, now, next(slipped, math.inf) if in_time else math.inf, step)
    outcome = _outcome(was, now, step)
    same_end = (was.passed, was.ended_by) == (now.passed, now.ended_by)
    if in_time and not off_path and same_end and all(_number(was, n) == _number(now, n) for n in COUNTS):
        return None

    found = []
    if not in_time and was.states and now.states:
        found.append(_state_divergence(was, now, step, case, result, setup))
        # A path that parts first is the cause, but a transition is what explains itself: give both.
        if off_path and off_path[0] >= found[0][0]:
            off_path = None
    found = sorted([*found, *filter(None, [off_path])])
    if not found:
        what = (
            "a chart drove it, and now none does"
            if was.states and not now.states
            else "the ego drove the same"
        )
        return Change(
            _verdict(was, now),
            what if not now.states or was.states else "no chart drove it, and now one does",
            outcome,
        )
    return Change(_verdict(was, now), "; then ".join(text for _, text in found), outcome, found[0][0])


def _number(behaviour: Behaviour, name: str) -> float:
    return behaviour.numbers.get(name, 0 if name in COUNTS else math.inf)


def _path_divergence(was: Behaviour, now: Behaviour, slipped: float, step: float) -> tuple[float, str] | None:
    before = {point[0]: point[1:] for point in was.path}
    for time, *point in now.path:
        tolerance = A_TICK_APART if time > slipped else EXACT
        for (label, unit), old, new, allowed in zip(
            PATH, before.get(time, ()), point, tolerance, strict=False
        ):
            if abs(new - old) > allowed:
                return time, f"by {time:g} s {label} was {old:g} {unit}, now {new:g} {unit}"
    ended, ends = was.path[-1][0], now.path[-1][0]
    if abs(ended - ends) > 1.01 * step:
        return min(
            ended, ends
        ), f"it ended at {ended:g} s by {was.ended_by}, now at {ends:g} s by {now.ended_by}"
    return None


def _state_divergence(
    was: Behaviour, now: Behaviour, step: float, case: Cases, result: Result, setup: Setup | None
) -> tuple[float, str]:
    pairs = enumerate(zip_longest(was.states, now.states, fillvalue=(math.inf, "")))
    number, (old, new) = next(
        (n, (a, b)) for n, (a, b) in pairs if a[1] != b[1] or abs(a[0] - b[0]) > 1.01 * step
    )
    shared = now.states[max(0, number - 1)][1]
    time = min(old[0], new[0])
    if time > now.path[-1][0]:
        return time, f"at {time:g} s was {old[1]}, now the episode is over"
    before, after = (state if since == time else shared for since, state in (old, new))
    text = f"at {time:g} s was {before}, now {after}"
    reason = _why_not(case, setup, time, shared, old[1]) if setup and number and old[0] == time else ""
    if not reason and number and new[0] == time:
        reason = result.transitions[number - 1].headline
    return time, f"{text}: {reason}" if reason else text


def _why_not(case: Cases, setup: Setup, time: float, source: str, destination: str) -> str:
    edges = [
        edge for edge in setup.logic.chart.edges if (edge.source, edge.destination) == (source, destination)
    ]
    if not edges:
        return f"the chart has no transition from {source} to {destination}"
    heat = Heat([case], setup)
    next((tick for tick in heat.ticks() if heat.engine.worlds["time"][0] > time - 1e-3), None)
    return "; ".join(min((obstacles(edge, heat.stack.checks[0]) for edge in edges), key=len)[:3])


def _verdict(was: Behaviour, now: Behaviour) -> str:
    """The first thing that differs decides: passing, safety, the rules, then overtakes and progress."""
    gains: list[float] = [now.passed - was.passed]
    gains += [
        (_number(now, name) - _number(was, name)) * (1 if name == "overtakes" else -1) for name in COUNTS
    ]
    for name, top, share in (("min_ttc", NEAR_MISS, 0.1), ("distance", math.inf, 0.01)):
        old, new = min(_number(was, name), top), min(_number(now, name), top)
        gains.append(new - old if abs(new - old) > share * old else 0)
    gain = next(filter(None, gains), 0)
    return "better" if gain > 0 else "worse" if gain < 0 else "different"


def _outcome(was: Behaviour, now: Behaviour, step: float) -> str:
    changed = []
    if was.passed != now.passed:
        changed.append("it failed, and now passes" if now.passed else "it passed, and now fails")
    if was.ended_by != now.ended_by:
        changed.append(f"ended_by {was.ended_by} -> {now.ended_by}")
    for name in (*COUNTS, *AMOUNTS):
        old, new = _number(was, name), _number(now, name)
        if old != new and (name in COUNTS or not math.isclose(old, new, rel_tol=0.01, abs_tol=step)):
            shown = ["none" if value == math.inf else f"{value:g}" for value in (old, new)]
            changed.append(f"{name} {shown[0]} -> {shown[1]} {METRICS[name].unit}".rstrip())
    return ", ".join(changed)
