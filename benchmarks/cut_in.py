"""The JRC cut-in grids (ec-jrc/JRC-FSM): python benchmarks/cut_in.py

A slower car gathers sideways speed at 1.5 m/s², and has it when the sides are 1.6 m apart and the bumper
gap is the grid's. It does not indicate, the ego may not change lane, and any contact counts.
"""

import sys
from collections import deque
from itertools import product

import numpy as np

from passlane.scenarios.describe.scenario import Cases, Scenario
from passlane.scenarios.play.heat import Heat
from passlane.scenarios.play.policies import load_setup
from passlane.simulator.documents import parse_document
from passlane.simulator.road import DRY_GRIP
from passlane.simulator.state import COLLISION

LENGTH, WIDTH, APART, RATE, STEP, DURATION = 4.3, 1.9, 1.6, 1.5, 0.1, 35.0
# Ego speeds, the step of the other's, the gaps, and the best crash rate among JRC's own models (RSS).
GRIDS = {
    "20-60 km/h": (range(20, 61, 10), 10, range(1, 60), 0.0552),
    "70-130 km/h": (range(70, 131, 20), 30, range(1, 120, 2), 0.1062),
}
SCENARIO = f"""
duration: {DURATION}
parameters: {{ego: 20, other: 10, s: 200, offset: 0, sideways: 1, start: 0}}
road: {{length: 3000, lanes: 2, lane_width: {WIDTH + APART}, speed_limit: 40, no_passing: [[0, 3000]]}}
ego: {{s: 100, speed: $ego, desired_speed: $ego, length: {LENGTH}, width: {WIDTH}}}
vehicles:
  - {{name: car, lane: 2, s: $s, offset: $offset, speed: $other, length: {LENGTH}, width: {WIDTH},
     driver: scripted}}
events:
  - {{when: {{time: $start}}, actor: car,
     change_lane: {{to: 1, speed: $sideways, rate: {RATE}, signals: false}}}}
"""


def grid(speeds: range, other_step: int, gaps: range) -> np.ndarray:
    """Rows of the ego's speed, the other's, its sideways speed, and the bumper gap when it starts to move."""
    runs = [
        (ego / 3.6, other / 3.6, sideways / 10, gap)
        for ego in speeds
        for other, sideways, gap in product(range(10, ego, other_step), range(18), gaps)
    ]
    ego, other, sideways, gap = np.array(runs).T
    return np.column_stack([ego, other, sideways, gap + (ego - other) * sideways / RATE])


def crashes(runs: np.ndarray, delay: float = 0.0, braking: float = DRY_GRIP) -> np.ndarray:
    """With a delay, the stack's pedal reaches the car that much later, and it does not know."""
    scenario, setup, crashed = Scenario(parse_document(SCENARIO, "cut-in")), load_setup(), []
    for part in np.array_split(runs, -(-len(runs) // 512)):
        ego, other, sideways, gap = part.T
        moves = [np.maximum(sideways, 0.001), np.where(sideways > 0, 0, 2 * DURATION)]
        values = np.column_stack([ego, other, 100 + LENGTH + gap, sideways**2 / (2 * RATE), *moves])
        heat = Heat([Cases(scenario, np.zeros(len(part), np.uint64), values)], setup)
        pedals = heat.engine.controls["pedal"]
        waiting = deque([np.zeros(len(part))] * int(delay / STEP))  # the brakes' own lag is the rest
        for _ in heat.ticks():
            waiting.append(np.maximum(pedals, -braking / DRY_GRIP))
            pedals[:] = waiting.popleft()
        crashed.append(heat.engine.worlds["ended"] == COLLISION)
    return np.concatenate(crashed)


def contact(runs: np.ndarray, braking: float) -> np.ndarray:
    """With the ego braking steadily from the instant that the other starts to move, with no delay at all."""
    ego, other, sideways, gap = runs.T
    touched = np.zeros(len(runs), bool)
    for time in np.arange(0, DURATION, 0.02):
        slowing = np.minimum(time, ego / max(braking, 1e-9))
        ahead = gap + LENGTH + other * time - (ego - 0.5 * braking * slowing) * slowing
        gathering = np.minimum(time, sideways / RATE)
        aside = APART + sideways**2 / (2 * RATE) - RATE * gathering * (time - 0.5 * gathering)
        touched |= (aside < 0) & (abs(ahead) < LENGTH)
    return touched


def main() -> bool:
    met = True
    for name, (*axes, best) in GRIDS.items():
        runs = grid(*axes)
        ours, braked = crashes(runs).mean(), contact(runs, DRY_GRIP)
        floor = (braked & contact(runs, 0.0)).mean()
        print(f"{name}, {len(runs):,} runs")
        print(f"  the stack                                    {ours:6.2%}")
        print(f"  with a 0.75 s delay and at most 6 m/s²       {crashes(runs, 0.75, 6.0).mean():6.2%}")
        print(f"  JRC's best model, which has both             {best:6.2%}")
        print(f"  ideal braking, at once and at 8 m/s²         {braked.mean():6.2%}")
        print(f"  the floor: that or driving on, by hindsight  {floor:6.2%}")
        met &= ours <= best / 2 or ours <= floor + 0.01
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
