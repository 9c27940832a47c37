"""Does the stack take the safe gaps, and only those? python benchmarks/overtaking.py [EPISODES] [FIRST SEED]

Random two-way episodes with scripted traffic, which never brakes or makes room for the ego.
The oracle below shares no code with the guards.
"""

import json
import sys
from typing import Any

import numpy as np
from scipy.signal import savgol_filter

import passlane
from passlane.decision.model import DriverModel, load_model
from passlane.decision.rbf.network import Network
from passlane.scenarios.describe.scenario import Scenario
from passlane.simulator.documents import parse_document

DURATION = 75.0
ORACLE_ACCELERATION, ORACLE_SPARE = 1.5, 2.0  # m/s², s
# nuPlan's bounds, on signals smoothed as there.
COMFORT = {
    "acceleration": 2.40,
    "braking": 4.05,
    "jerk": 4.13,
    "lateral": 4.89,
    "total jerk": 8.37,
    "yaw rate": 0.95,
}


def random_episode(seed: int) -> dict[str, Any]:
    random = np.random.default_rng(seed)
    limit = random.choice([60, 70, 80, 90, 100]) / 3.6
    slow = limit * random.uniform(0.35, 0.8)
    kind, length = [("car", 4.5), ("truck", 12.0), ("truck", 16.5), ("van", 5.5)][random.integers(4)]
    vehicles = [
        {"name": "leader", "kind": kind, "length": length, "s": 100 + random.uniform(60, 160), "speed": slow}
    ]
    s, headway, speed = random.uniform(150, 500), random.uniform(120, 600), limit * random.uniform(0.75, 1.05)
    while s < 100 + 2 * limit * (DURATION + 20):
        vehicles.append({"name": f"oncoming {len(vehicles)}", "oncoming": True, "s": s, "speed": speed})
        s += 30 + random.exponential(headway)
    start = random.uniform(0, 1500)
    return {
        "duration": DURATION,
        "road": {
            "length": 8000,
            "oncoming_lanes": 1,
            "speed_limit": limit,
            "keep": str(random.choice(["right", "left"])),
            "no_passing": [[start, start + random.uniform(100, 400)]] * (random.random() < 0.3),
        },
        "ego": {"s": 100, "speed": random.uniform(slow, limit)},
        "vehicles": [vehicle | {"driver": "scripted"} for vehicle in vehicles],
    }


def offers_safe_gap(episode: dict[str, Any]) -> bool:
    """Could a car that has caught up and follows at 1 s ever pass, and be 1 s ahead with 2 s to spare?"""
    leader, *oncoming = episode["vehicles"]
    limit, slow = episode["road"]["speed_limit"], leader["speed"]
    behind = slow + (leader["length"] + 4.5) / 2
    t = np.arange(0, 60, 0.05)
    covered = np.cumsum(np.minimum(slow + ORACLE_ACCELERATION * t, limit)) * 0.05
    back = np.argmax(covered - slow * t >= 2 * behind)  # as far ahead as it was behind
    caught_up = max(0.0, (leader["s"] - behind - episode["ego"]["s"]) / (limit - slow)) + 5.0
    for start in np.arange(caught_up, DURATION - t[back] - 3.0, 0.1):
        s = leader["s"] + slow * start - behind
        end = s + covered[back]
        solid = any(low < end and high > s for low, high in episode["road"]["no_passing"])
        spare_s, spare_time = end + limit * ORACLE_SPARE + 4.5, start + t[back] + ORACLE_SPARE
        met = any(
            car["s"] - car["speed"] * start > s - 4.5 and car["s"] - car["speed"] * spare_time < spare_s
            for car in oncoming
        )
        if not solid and not met:
            return True
    return False


def always_yes() -> DriverModel:
    model = load_model()
    arrays = model.network.arrays()
    keen = {
        "bias": np.array(50.0),
        "weights": 0 * arrays["weights"],
        "slopes": 0 * arrays["slopes"],
        "margin": 1e9 * arrays["margin"],
    }
    return DriverModel(Network(**arrays | keen), model.features)


def discomfort(trace: np.ndarray) -> dict[str, float]:
    """The worst of each comfort signal outside emergencies, from the ego's positions and speeds alone."""
    ego = trace[trace["name"] == "ego"]
    step = ego["time"][1]
    window = min(len(ego), 2 * round(0.25 / step) + 1)

    def rate(signal: np.ndarray) -> np.ndarray:
        return savgol_filter(signal, window, 2, deriv=1, delta=step)

    acceleration, yaw_rate = rate(ego["speed"]), rate(np.unwrap(ego["heading"]))
    lateral = ego["speed"] * yaw_rate
    signals = [
        acceleration,
        -acceleration,
        abs(rate(acceleration)),
        abs(lateral),
        np.hypot(rate(acceleration), rate(lateral)),
        abs(yaw_rate),
    ]
    calm = np.convolve(ego["state"] == "emergency", np.ones(2 * window - 1), "same") == 0
    return {name: float(signal[calm].max(initial=0)) for name, signal in zip(COMFORT, signals, strict=True)}


def measure(seeds: range, model: DriverModel | None = None) -> dict[str, Any]:
    found: dict[str, Any] = {
        "at fault": [],
        "collisions": 0,
        "offered": 0,
        "missed": [],
        "aborts": 0,
        "emergencies": 0,
    }
    worst, least_ttc = dict.fromkeys(COMFORT, 0.0), np.inf
    for seed in seeds:
        episode = random_episode(seed)
        result = passlane.run(Scenario(parse_document(json.dumps(episode), f"episode {seed}")), model=model)
        summary, offered = result.summary, offers_safe_gap(episode)
        found["at fault"] += [seed] * summary["at_fault_collisions"]
        found["missed"] += [seed] * (offered and not summary["overtakes"])
        found["offered"] += offered
        for ours, theirs in (("collisions",) * 2, ("emergencies",) * 2, ("aborts", "aborted_overtakes")):
            found[ours] += summary[theirs]
        worst = {name: max(worst[name], value) for name, value in discomfort(result.trace).items()}
        least_ttc = min(least_ttc, summary["min_ttc"] or np.inf)
    return found | {"comfort": worst, "least ttc": least_ttc}


def main(episodes: int = 2000, first: int = 0) -> bool:
    met = True
    for name, model in (("default model", None), ("a model that always says yes", always_yes())):
        found = measure(range(first, first + episodes), model)
        taken = 1 - len(found["missed"]) / found["offered"]
        print(f"{name}, {episodes:,} episodes:")
        print(
            f"  collisions {found['collisions']}, at fault {len(found['at fault'])}", *found["at fault"][:9]
        )
        print(f"  {found['offered'] / episodes:.1%} offer a safe gap; it overtook in {taken:.1%} of those")
        print(f"  aborts {found['aborts']}, emergencies {found['emergencies']}")
        print(f"  least time to collision {found['least ttc']:.2f} s")
        for key, value in found["comfort"].items():
            print(f"  {key} {value:.2f}, bound {COMFORT[key]}")
        met &= not found["at fault"] and taken >= 0.9 and 2 * found["offered"] >= episodes
        met &= all(value <= COMFORT[key] for key, value in found["comfort"].items())
    return met


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
