"""The stack among hostile scripted actors: python benchmarks/safety.py [EPISODES] [FIRST SEED] [FAMILY...]"""

import json
import sys
from collections import Counter, defaultdict
from dataclasses import replace

import hostile
from overtaking import COMFORT, always_yes, discomfort

import passlane
from passlane.decision.model import DriverModel, Style, load_model, shipped_models
from passlane.scenarios.describe.scenario import Scenario
from passlane.simulator.documents import parse_document

COUNTED = ("collisions", "overtakes", "obstacles_passed", "aborted_overtakes", "emergencies")


def models() -> list[DriverModel]:
    """The shipped styles, and a driver who always says yes in every extreme of style."""
    keen = always_yes()
    bold = Style(time_gap=0.8, standstill_gap=2, acceleration=2.3, braking=3.5)
    timid = Style(time_gap=4, standstill_gap=10, acceleration=0.5, braking=1)
    return [
        *map(load_model, shipped_models()),
        keen,
        *(replace(keen, style=style) for style in (bold, timid)),
    ]


def faults(family: str, episode: hostile.Episode, result: passlane.Result) -> list[str]:
    summary, found = result.summary, []
    if not summary["passed"]:
        found.append("at fault" if summary["collisions"] else "off the road")
    if (
        family == "darting"
        and summary["collisions"]
        and hostile.braking_would_avoid(result.trace, 8 * episode["road"]["friction"])
    ):
        found.append("hit somebody whom braking after 0.3 s would have missed")
    found += [
        f"{name} out of bounds" for name, value in discomfort(result.trace).items() if value > COMFORT[name]
    ]
    if (
        family == "racing"
        and summary["min_ttc"] is not None
        and summary["min_ttc"] < 0.5
        and not summary["collisions"]
    ):
        found.append("under 0.5 s from the oncoming car")
    return found + ["over a solid line"] * summary["solid_lines_crossed"]


def main(
    episodes: int = 2000,
    first: int = 0,
    families: tuple[str, ...] = ("two_way", "racing", "pursued", "hunted", "highway", "darting"),
) -> bool:
    clean, drivers = True, models()
    for family in families:
        totals: Counter[str] = Counter()
        seeds = defaultdict(list)
        for seed in range(first, first + episodes):
            episode = getattr(hostile, family)(seed)
            scenario = Scenario(parse_document(json.dumps(episode), f"{family} {seed}"))
            result = passlane.run(scenario, model=drivers[seed % len(drivers)])
            totals.update({name: result.summary[name] for name in COUNTED})
            for fault in faults(family, episode, result):
                seeds[fault].append(seed)
        print(
            f"{family}, {episodes:,} episodes: " + ", ".join(f"{name} {totals[name]:,}" for name in COUNTED)
        )
        for fault, where in seeds.items():
            print(f"  {fault}: {len(where)}, as with seeds {where[:12]}")
        clean &= not seeds
    return clean


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:3]), *[tuple(sys.argv[3:])] * (len(sys.argv) > 3)) else 1)
