"""Search against random sampling, on planted faults: python benchmarks/search.py [SEEDS] [FAULT...]

Both sides count runs to the first failure. For random sampling that is the median which follows from its
measured hit rate. The search pays for the whole of the round in which it hits. With 0 seeds, only the
hit rates are measured.
"""

import math
import statistics
import sys

import numpy as np

import passlane
from passlane.decision.config import Config
from passlane.scenarios.describe.freeze import read_back
from passlane.scenarios.judge.search.hunt import Hunt
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.play.runner import consecutive, run_all

RANDOM_RUNS, ENOUGH_HITS = 60_000, 30
BUDGET = 2000
RARE, TARGET = 1e-3, 10


class Braker:
    """Brakes for whatever is ahead, a little harder than it must."""

    batched = True

    def __call__(self, observation):
        seen = passlane.Observation(observation)
        closing = np.maximum(seen.speed - seen.ahead.speed, 0)
        needed = closing**2 / (2 * np.maximum(seen.ahead.gap - 3, 0.1))
        pedal = np.where(self.reacts(seen, needed), -np.minimum(needed / 6, 1), 0)
        pedal[(seen.ahead.gap < 4) & (closing > 0)] = -1
        return np.column_stack([pedal, np.zeros_like(pedal)])


class BlindInABand(Braker):
    """Sees a vehicle at about 11 m/s only from 20 m."""

    def reacts(self, seen, needed):
        return (needed > 1) & ((abs(seen.ahead.speed - 11) > 0.15) | (seen.ahead.gap < 20))


class TrustsTheGrip(Braker):
    """Leaves it until 3 m/s² is needed, whatever the road."""

    def reacts(self, seen, needed):
        return needed > 3


CROSSING = """
duration: 45
parameters:
  start: {uniform: [0, 900]}
  place: {uniform: [150, 1200]}
  pace: {uniform: [2.5, 5]}
  speed: {uniform: [22, 33]}
road: {length: 3000, speed_limit: 33}
ego: {speed: $speed}
pedestrians: [{name: runner, s: $place, d: -25}]
events: [{when: {time: $start}, actor: runner, walk: {to_d: 12, speed: $pace}}]
"""
APPROACH = """
duration: 25
parameters:
  speed: {uniform: [12, TOP]}
  slow: {uniform: [0, 22]}
  gap: {uniform: [120, 400]}
  size: {uniform: [4, 12]}
  grip: GRIP
road: {length: 3000, speed_limit: 33, friction: $grip}
ego: {speed: $speed}
vehicles: [{name: lead, s: $gap, speed: $slow, length: $size, driver: scripted}]
"""
SLAM = """
duration: 25
parameters:
  speed: {uniform: [15, 28]}
  lead: {uniform: [12, 30]}
  gap: {uniform: [50, 200]}
  when: {uniform: [0, 20]}
  rate: {uniform: [1, 8]}
road: {length: 3000, speed_limit: 30}
ego: {speed: $speed}
vehicles: [{name: lead, s: $gap, speed: $lead, driver: scripted}]
events: [{when: {time: $when}, actor: lead, speed: {to: 0, rate: $rate}}]
expect: {min_gap: {min: 0.97}}
"""
PASSING = """
duration: 40
parameters:
  truck: {uniform: [10, 20]}
  gap: {uniform: [50, 150]}
  far: {uniform: [300, 2500]}
  fast: {uniform: [18, 30]}
road: {length: 4000, oncoming_lanes: 1}
ego: {speed: 20}
vehicles:
  - {name: truck, kind: truck, s: $gap, speed: $truck, driver: scripted}
  - {name: van, oncoming: true, s: $far, speed: $fast, driver: scripted}
expect: {min_ttc: {min: 0.58}}
"""
MERGING = """
duration: 30
parameters:
  speed: {normal: [24, 1.5]}
  other: {normal: [27, 1.5]}
  gap: {uniform: [90, 400]}
  when: {uniform: [0, 30]}
  kind: {values: [car, van, truck]}
IDLE
road: {length: 5000, lanes: 3, speed_limit: 36}
ego: {speed: $speed}
vehicles:
  - {name: merger, kind: $kind, lane: 2, s: $gap, speed: $other, driver: scripted}
OTHERS
events: [{when: {time: $when}, actor: merger, change_lane: 1}]
"""
IDLE = "\n".join(f"  idle{n}: {{uniform: [{50 + 40 * n}, {75 + 40 * n}]}}" for n in range(15))
OTHERS = "\n".join(f"  - {{lane: 3, s: $idle{n}, speed: 20, driver: scripted}}" for n in range(15))
FAULTS = {
    "crossing": (CROSSING, {"policy": "passive"}),
    "blind-band": (APPROACH.replace("TOP", "28.6").replace("GRIP", "1"), {"policy": BlindInABand}),
    "wet-road": (
        APPROACH.replace("TOP", "25").replace("GRIP", "{uniform: [0.368, 1]}"),
        {"policy": TrustsTheGrip},
    ),
    "short-time-gap": (SLAM, {"config": Config(time_gap=0.3, standstill_gap=1)}),
    "no-oncoming-margin": (PASSING, {"config": Config(oncoming_margin=0, abort_margin=0)}),
    "merge-in-20-dimensions": (
        MERGING.replace("IDLE", IDLE).replace("OTHERS", OTHERS),
        {"policy": "passive"},
    ),
}


def hit_rate(scenario, setup):
    hits = 0
    for runs, result in enumerate(run_all(consecutive(scenario, 0, RANDOM_RUNS), setup), 1):
        hits += not result.summary["passed"]
        if hits == ENOUGH_HITS:
            return hits, runs
    return hits, RANDOM_RUNS


def runs_to_failure(scenario, setup, seed):
    hunt = Hunt(scenario, setup, BUDGET, seed)
    return next((hunt.runs for result in hunt.play() if not result.summary["passed"]), math.inf)


def main(seeds, names):
    met = True
    for name in names:
        text, driving = FAULTS[name]
        scenario, setup = read_back(text), load_setup(**driving)
        hits, runs = hit_rate(scenario, setup)
        rate = max(hits, 1) / runs  # with no hit, this flatters random sampling
        line = f"{name:24} random: {hits:2} hits in {runs:7,} runs, median {math.log(2) / rate:7,.0f}"
        if seeds:
            needed = [runs_to_failure(scenario, setup, seed) for seed in range(seeds)]
            saving = math.log(2) / rate / statistics.median(needed)
            line += f"; search: median {statistics.median(needed):4.0f}, worst {max(needed):4.0f}"
            line += f"; {saving:.0f} times fewer"
            met &= rate < RARE and saving >= TARGET
        print(line + " (not rare enough to count)" * (rate >= RARE), flush=True)
    return met


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 20, sys.argv[2:] or FAULTS))
