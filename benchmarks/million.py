"""The safety campaign: a million kilometres of the random highway, rural and urban scenarios.

    python benchmarks/million.py --jobs 2 [--share 0.01] [--seed 0]

A tenth of each is driven with realistic sensors. Every collision and other finding goes to standard error.
Exits with 1 on an at-fault collision or a deadlock, or if an IDM/MOBIL ego is quicker on the highway.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from scipy.stats import chi2

from passlane.scenarios.describe.scenario import Scenario, load_scenario
from passlane.scenarios.play.heat import play
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.play.runner import consecutive, run_all

KILOMETRES = {"highway": 300_000, "rural": 600_000, "urban": 100_000}
# The other two have rude drivers, curves and wet roads as they are.
HIGHWAY = {"friction": {"values": [1.0, 1.0, 1.0, 0.6]}, "spacing": {"uniform": [20, 80]}}
FRESH_SEED = 3_500_000_000  # no fix has seen these seeds; move on to others after one that has
SUSPECT, DEADLOCK = 25.0, 120.0  # s at a standstill
SUMMED = (
    "distance",
    "duration",
    "collisions",
    "at_fault_collisions",
    "overtakes",
    "aborted_overtakes",
    "emergencies",
)
COMFORT = {
    "max_acceleration": 2.40,
    "max_braking": 4.05,
    "max_jerk": 4.13,
    "max_lateral_acceleration": 4.89,
}  # nuPlan
BROKEN = ("red_lights_run", "stop_signs_run", "solid_lines_crossed")


@dataclass
class Leg:
    name: str
    sensors: str
    totals: Counter[str] = field(default_factory=Counter)

    def add(self, summary: dict[str, Any], scenario: Scenario) -> None:
        self.totals.update({name: summary[name] for name in SUMMED}, episodes=1)
        self.totals["uncomfortable"] += any(summary[name] > most for name, most in COMFORT.items())
        self.totals["rules"] += sum(summary[name] for name in BROKEN)
        found = [*summary["failures"], *(name for name in BROKEN if summary[name])]
        if summary["collisions"] and not summary["at_fault_collisions"]:
            report = summary["collision_reports"][-1]
            found.append(f"not at fault, at {report['impact_speed']:.1f} m/s: {report['cause']}")
        if summary["max_standstill"] > SUSPECT and self._stays_stuck(scenario, summary["seed"]):
            self.totals["deadlocks"] += 1
            found.append("deadlock")
        self.totals["off_road"] += summary["ended_by"] == "off_road"
        for each in found:
            print(f"{self.name} --sensors {self.sensors} --seed {summary['seed']}: {each}", file=sys.stderr)

    def _stays_stuck(self, scenario: Scenario, seed: int) -> bool:
        """The episode is played again, for long enough to tell a wait from a deadlock."""
        data = scenario.document.data | {"duration": float(scenario.plan.world["duration"][0]) + DEADLOCK + 1}
        longer = Scenario(replace(scenario.document, data=data), scenario.overrides)
        return (
            play([longer.cast([seed])], load_setup(sensors=self.sensors))[0].summary["max_standstill"]
            > DEADLOCK
        )

    def row(self) -> str:
        totals = self.totals
        counts = (
            totals[name] for name in ("collisions", "at_fault_collisions", "deadlocks", "rules", *SUMMED[-3:])
        )
        cells = [self.name, self.sensors, f"{totals['distance'] / 1000:,.0f}", f"{speed(totals):.1f}"]
        cells += [
            *(f"{count:,}" for count in counts),
            f"{1 - totals['uncomfortable'] / totals['episodes']:.2%}",
        ]
        return "| " + " | ".join(cells) + " |"


def speed(totals: Counter[str]) -> float:
    return 3.6 * totals["distance"] / totals["duration"]


def scenario_for(name: str) -> Scenario:
    return load_scenario(name, HIGHWAY if name == "highway" else None)


def summaries(
    scenario: Scenario, seed: int, kilometres: float, jobs: int, **driving: str
) -> Iterator[dict[str, Any]]:
    driven = 0.0
    with closing(run_all(consecutive(scenario, seed, 10**8), load_setup(**driving), jobs)) as results:
        while driven < 1000 * kilometres:
            yield (summary := next(results).summary)
            driven += summary["distance"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenarios", nargs="*", default=list(KILOMETRES))
    parser.add_argument("--share", type=float, default=1.0, help="of the full distance")
    parser.add_argument("--seed", type=int, default=FRESH_SEED)
    parser.add_argument("--sensors", nargs="*", default=["ideal", "realistic"])
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    print("| scenario | sensors | km | km/h | collisions | at fault | deadlocks | rules broken", end="")
    print(" | overtakes | aborts | emergencies | comfortable |\n" + "|---" * 12 + "|")
    whole, quick = Leg("all", ""), True
    for name in options.scenarios:
        for sensors in options.sensors:
            leg = Leg(name, sensors)
            scenario, realistic = scenario_for(name), sensors == "realistic"
            kilometres = options.share * KILOMETRES[name] * (0.1 if realistic else 0.9)
            for summary in summaries(
                scenario, options.seed + 10**8 * realistic, kilometres, options.jobs, sensors=sensors
            ):
                leg.add(summary, scenario)
            whole.totals += leg.totals
            print(leg.row(), flush=True)
    print(whole.row())
    faults = whole.totals["at_fault_collisions"]
    between = whole.totals["distance"] / 1000 / (chi2.ppf(0.95, 2 * faults + 2) / 2)
    print(f"With 95% confidence, at-fault collisions are at least {between:,.0f} km apart on average.")
    if "highway" in options.scenarios:
        speeds = {}
        for policy in "default", "idm":
            same_seeds = run_all(
                consecutive(scenario_for("highway"), options.seed, 2000), load_setup(policy), options.jobs
            )
            speeds[policy] = speed(
                sum(
                    (Counter({name: each.summary[name] for name in SUMMED[:2]}) for each in same_seeds),
                    Counter(),
                )
            )
        print("On 2,000 highway seeds: {default:.1f} km/h, and {idm:.1f} by IDM and MOBIL.".format(**speeds))
        quick = speeds["default"] >= speeds["idm"]
    sys.exit(0 if quick and not (faults or whole.totals["deadlocks"] or whole.totals["off_road"]) else 1)


if __name__ == "__main__":
    main()
