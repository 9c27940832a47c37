"""Passlane beside libsumo and highway-env, in one run on one core: 3 lanes, 50 vehicles, 10 Hz.

    python benchmarks/speed.py [--seconds 1]

The peers' scripts are in PASSLANE_PEERS (default ../shared/peers), and need the `peers` extra. Rates are
medians per second of CPU time. Resets count against Passlane alone. Exits with 1 if a target is missed.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import gymnasium
import numpy as np

import passlane
from passlane.scenarios.describe.scenario import Scenario, load_scenario
from passlane.scenarios.play.frames import frames_of
from passlane.scenarios.play.heat import Heat, play
from passlane.scenarios.play.policies import load_setup
from passlane.simulator.documents import parse_document
from passlane.simulator.view.painter import Painter

PEERS = Path(os.environ.get("PASSLANE_PEERS", Path(__file__).resolve().parents[2] / "shared" / "peers"))
VEHICLES = 50
ROAD: dict[str, Any] = {"scenario": "highway", "parameters": {"vehicles": VEHICLES - 1}}  # and the ego
RUN = ["-m", "passlane", "run", "highway", "--set", f"vehicles={VEHICLES - 1}", "--json"]
EPISODES = 2000
REPEATS = 3
MANY_WORLDS = f"""
import gymnasium, numpy, passlane
env = gymnasium.make_vec("passlane/Road-v0", 1024, **{ROAD})
env.reset(seed=0)
for _ in range(700):
    env.step(numpy.zeros((1024, 2)))
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    peer: float | None = None
    target: float | None = None  # the least ratio to the peer, or else the greatest value

    @property
    def met(self) -> bool:
        if self.target is None:
            return True
        return self.value / self.peer >= self.target if self.peer else self.value <= self.target

    def __str__(self) -> str:
        value = f"{self.value:,.0f}" if self.value > 100 else f"{self.value:.2f}"
        ratio = f"{self.value / self.peer:5.1f} x {self.peer:,.7g}" if self.peer else ""
        target = f"target {self.target:.2g}{' x' if self.peer else ''}" if self.target else ""
        return (
            f"{self.name:<38}{value:>12} {self.unit:<11}{ratio:<20}{target}{'' if self.met else '  MISSED'}"
        )


class Finished(NamedTuple):
    output: str
    wall: float  # s
    cpu: float  # s


def python(*arguments: object, **variables: str) -> Finished:
    command, before = [sys.executable, *map(str, arguments)], os.times()
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    spent = np.subtract(os.times(), before)
    if done.returncode > 1 or not done.stdout:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return Finished(done.stdout, spent[4], spent[2] + spent[3])


def rate(call: Callable[[], object], seconds: float, chunk: int) -> float:
    """Calls per CPU second. The clock is read once a chunk."""
    call()
    rates = []
    for _ in range(REPEATS):
        start, calls = time.process_time(), 0
        while (spent := time.process_time() - start) < seconds:
            for _ in range(chunk):
                call()
            calls += chunk
        rates.append(calls / spent)
    return statistics.median(rates)


def vector_updates(worlds: int, seconds: float) -> float:
    """Every ego holds its lane and speed, so episodes end and restart at scattered times."""
    env = gymnasium.make_vec("passlane/Road-v0", worlds, actions="discrete", **ROAD)
    env.reset(seed=0)
    keep = np.zeros(worlds, int)
    return rate(lambda: env.step(keep), seconds, 600) * worlds * VEHICLES  # a chunk spans a whole episode


def single_steps(actions: str, seconds: float) -> float:
    env = gymnasium.make("passlane/Road-v0", actions=actions, **ROAD)
    env.reset(seed=0)
    action = 0 if actions == "discrete" else np.zeros(2, np.float32)

    def step() -> None:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()

    return rate(step, seconds, 600)


def frames(seconds: float) -> float:
    """Each frame is of a new step, whose cost is included."""
    env = gymnasium.make("passlane/Road-v0", render_mode="rgb_array", render_size=(600, 150), **ROAD)
    env.reset(seed=0)

    def draw() -> None:
        if any(env.step(np.zeros(2))[2:4]):
            env.reset()
        env.render()

    return rate(draw, seconds, 50)


def actor_updates(kind: str, count: int, seconds: float) -> float:
    """In one world under the decision stack, so that every part of a tick meets all of them."""
    road = {
        "length": 400_000,
        "lanes": 3 if kind == "count" else 1,
        "speed_limit": 30 if kind == "count" else 14,
    }
    file = {"road": road, "ego": {"s": 200_000, "speed": 10}, "traffic": {kind: count}}
    scenario = Scenario(parse_document(json.dumps(file), kind))
    seeds, setup = itertools.count(), load_setup()
    return rate(lambda: play([scenario.cast([next(seeds)])], setup), seconds, 1) * 600 * count


def window_frames(seconds: float) -> float:
    """What the window draws, with its panels, at its first size. Showing it is up to the display."""
    heat, painter = Heat([load_scenario("urban").cast([0])], load_setup()), Painter((1280, 720))
    drawn = itertools.cycle(list(frames_of(heat, heat.ticks())))
    return rate(lambda: painter.draw(next(drawn)), seconds, 50)


def updates_in(output: str) -> float:
    return sum(json.loads(line)["duration"] for line in output.splitlines()) * 10 * VEHICLES


def figures(seconds: float) -> Iterator[Figure]:
    if not (PEERS / "bench_sumo.py").is_file():
        sys.exit(f"{PEERS} does not hold the peers' scripts; set PASSLANE_PEERS")
    sumo = json.loads(python(PEERS / "bench_sumo.py", VEHICLES).output)
    updates = sumo[f"bare_{VEHICLES}"]["vehicle_updates_per_cpu_s"]
    steps = sumo[f"env_{VEHICLES}"]["steps_per_cpu_s"]
    for worlds in 16, 256, 1024:
        target = 10 if worlds >= 256 else None
        name = f"vector env, {worlds:,} worlds / libsumo"
        yield Figure(name, vector_updates(worlds, seconds), "updates/s", updates, target)
    for actions in "continuous", "discrete":
        yield Figure(f"one env, {actions} / libsumo", single_steps(actions, seconds), "steps/s", steps, 3)

    for kind, count in ("count", 5000), ("pedestrians", 500):
        large, small = (actor_updates(kind, size, seconds) for size in (count, count // 10))
        name = f"{count:,} {kind.replace('count', 'vehicles')} / a tenth of that"
        yield Figure(name, large, "updates/s", small, 1 / 1.5)

    passlane.run("overtake")  # fills the kernel cache
    one, two = (python(*RUN, "--episodes", EPISODES, "--jobs", jobs) for jobs in (1, 2))
    yield Figure(
        "run --episodes, start-up too / libsumo", updates_in(one.output) / one.cpu, "updates/s", updates, 6
    )
    yield Figure("run --jobs 2 / --jobs 1, wall clock", 1 / two.wall, "runs/s", 1 / one.wall, 1.7)
    one, two = (python(*RUN, "--episodes", 5 * EPISODES, "--jobs", jobs) for jobs in (1, 2))
    yield Figure("the same, five times the episodes", 1 / two.wall, "runs/s", 1 / one.wall, 1.7)

    highway = python(PEERS / "bench_highway_env.py", "matched_50", "--seconds", seconds, "--repeats", 1)
    drawn = json.loads(highway.output.splitlines()[-1])["matched_50"]["frames_per_cpu_s"]
    yield Figure("rgb_array, 600 x 150 / highway-env", frames(seconds), "frames/s", drawn, 2)
    yield Figure("the window, 1280 x 720 / 60", window_frames(seconds), "frames/s", 60, 1)

    yield Figure(
        "peak memory, 1,024 worlds", int(python("-c", MANY_WORLDS).output) * 1024e-6, "MB", None, 500
    )
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (
            python("-m", "passlane", "run", "overtake", "--headless", NUMBA_CACHE_DIR=cache) for _ in "12"
        )
    yield Figure("first run, which compiles", cold.wall, "s", None, 60)
    yield Figure("later runs", warm.wall, "s", None, 2.5)
    yield Figure("--help", python("-m", "passlane", "--help").wall, "s", None, 0.6)


def report(measured: Iterable[Figure]) -> bool:
    met = True
    for figure in measured:
        print(figure, flush=True)
        met &= figure.met
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=1.0, help="CPU time for each repeat of a rate")
    sys.exit(0 if report(figures(parser.parse_args().seconds)) else 1)


if __name__ == "__main__":
    main()
