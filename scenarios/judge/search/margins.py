"""An episode's safety margins: graded numbers, each of which is zero at the edge of some failure.

A margin that has a sign tells two safe sides apart, as passing before or after somebody who crosses.
"""

import math
from typing import NamedTuple

from passlane.scenarios.describe.plan import Plan
from passlane.scenarios.judge.result import Result
from passlane.scenarios.play.encounters import FOLLOWED
from passlane.simulator.state import EGO

IMPACT_TIME = 0.25  # s; turns an impact speed into a negative clearance
JUST_ENOUGH = 0.5  # m of room to stop in: the hardest collisions that are still avoidable
MEASURES = ("along", "aside", "clearance", "time_to_collision")


class Margin(NamedTuple):
    subject: str  # an actor, or a key of `expect`
    measure: str


def margins_of(result: Result, plan: Plan) -> dict[Margin, float]:
    summary, encounters, found = result.summary, result.encounters, {}
    assert encounters is not None
    if summary["ended_by"] == "error":
        return {}
    rows = [*enumerate(plan.names[1 : FOLLOWED + 1], 1), (FOLLOWED + 1, "background traffic")]
    hit = min(rows, key=lambda each: encounters["clearance"][each[0]])[1] if summary["collisions"] else None
    for row, name in rows:
        found[Margin(name, "room")] = encounters["room"][row] - JUST_ENOUGH
        if name == hit:
            found[Margin(name, "clearance")] = -IMPACT_TIME * summary["impact_speed"] - 1e-3
        elif not hit:
            found |= {Margin(name, measure): encounters[measure][row] for measure in MEASURES}
    if not hit:
        found[Margin("", "kerb")] = encounters["kerb"][EGO]
        for name, (low, high) in plan.expectations.bounds.items():
            if summary[name] is not None:
                found |= {Margin(name, "min"): summary[name] - low, Margin(name, "max"): high - summary[name]}
        if summary["overtakes"] == plan.expectations.bounds.get("overtakes", (-1,))[0]:
            found[Margin("overtakes", "time_left")] = encounters["time_left"][EGO]
    return {margin: float(value) for margin, value in found.items() if math.isfinite(value)}
