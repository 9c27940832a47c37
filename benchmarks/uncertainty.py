"""The stack on realistic sensors: python benchmarks/uncertainty.py [EPISODES] [FIRST SEED]

Whether an emergency or a warning was needed is judged by the same scene model, fed the true world.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator

from alarms import alarms
from overtaking import random_episode

from passlane.decision.chart import GUARD_NUMBERS
from passlane.decision.config import Config
from passlane.scenarios.describe.scenario import Cases, Scenario, load_scenario
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.play.runner import consecutive, run_all
from passlane.simulator.documents import parse_document

CAMERA_RANGE = 500.0  # m


def two_way(seeds: range) -> Iterator[Cases]:
    for seed in seeds:
        yield Scenario(parse_document(json.dumps(random_episode(seed)), f"two-way {seed}")).cast([seed])


def overtaking(seeds: range) -> bool:
    cases = list(two_way(seeds))
    totals: Counter[str] = Counter()
    faults = []
    for ideal, real in zip(
        run_all(cases, load_setup()), run_all(cases, load_setup(sensors="realistic")), strict=True
    ):
        starts = [each for each in ideal.transitions if each.destination == "overtake.pull_out"]
        in_sight = (
            ideal.summary["overtakes"] and starts[-1].checks[GUARD_NUMBERS["sight_clear"], 1] <= CAMERA_RANGE
        )
        totals.update(in_sight=bool(in_sight), kept=bool(in_sight and real.summary["overtakes"]))
        totals.update(
            {
                name: real.summary[name]
                for name in ("distance", "collisions", "emergencies", "aborted_overtakes")
            }
        )
        faults += [real.summary["seed"]] * real.summary["at_fault_collisions"]
    share, per_1000_km = totals["kept"] / totals["in_sight"], totals["emergencies"] / totals["distance"] * 1e6
    print(f"two-way, {len(seeds):,} episodes, {totals['distance'] / 1000:,.0f} km")
    print(f"  collisions {totals['collisions']}, at fault {len(faults)}", *faults[:9])
    print(f"  made {share:.1%} of the {totals['in_sight']:,} ideal overtakes within the camera's range")
    print(f"  aborts {totals['aborted_overtakes']}")
    print(f"  emergencies, all counted as needless: {per_1000_km:.2f} per 1,000 km")
    return not faults and share >= 0.8 and per_1000_km < 1


def urban(seeds: range, predictor: str = "switching") -> bool:
    setup = load_setup(sensors="realistic", config=Config(predictor=predictor))
    summaries = [
        each.summary for each in run_all(consecutive(load_scenario("urban"), seeds.start, len(seeds)), setup)
    ]
    total = {
        name: sum(each[name] for each in summaries)
        for name in ("distance", "duration", "collisions", "emergencies")
    }
    faults = [each["seed"] for each in summaries if each["at_fault_collisions"]]
    print(f"urban, {len(seeds):,} episodes, {total['distance'] / 1000:,.0f} km, yielding by {predictor}")
    print(f"  collisions {total['collisions']}, at fault {len(faults)}", *faults[:9])
    print(f"  emergencies {total['emergencies']}, {3.6 * total['distance'] / total['duration']:.1f} km/h")
    return not faults


def main(episodes: int = 2000, first: int = 0) -> bool:
    seeds = range(first, first + episodes)
    met = [overtaking(seeds), urban(seeds), alarms(seeds[: len(seeds) // 4])]
    for predictor in ("switching", "constant-velocity"):
        urban(seeds[: len(seeds) // 10], predictor)
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
