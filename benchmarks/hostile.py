"""Random scenes in which others do their worst. Used by benchmarks/safety.py and by the tests."""

from typing import Any

import numpy as np

Episode = dict[str, Any]


def _road(random: np.random.Generator, **keys: Any) -> dict[str, Any]:
    bend = {"length": 3000, "radius": float(random.choice([-1, 1]) * random.uniform(1500, 4000))}
    twisty = [{"length": 250, "radius": float(side * random.uniform(120, 500))} for side in (1, -1) * 6]
    shape = [{"length": 6000}, {"segments": [bend, bend]}, {"segments": [*twisty, 3000]}][
        random.choice(3, p=[0.7, 0.15, 0.15])
    ]
    return shape | {
        "lane_width": float(random.choice([3.0, 3.5, 3.5, 3.75])),
        "friction": float(random.choice([1.0, 1.0, 1.0, 0.6])),
        "keep": str(random.choice(["right", "left"])),
        **keys,
    }


def _speed_change(
    random: np.random.Generator, actor: str, low: float, high: float, hardest: float
) -> dict[str, Any]:
    when = (
        {"ego_changes_lane": True, "delay": random.uniform(0, 6)}
        if random.random() < 0.7
        else {"time": random.uniform(2, 40)}
    )
    to = random.uniform(low, high) * (random.random() < 0.85)
    return {"when": when, "actor": actor, "speed": {"to": to, "rate": random.uniform(0.5, hardest)}}


def two_way(seed: int) -> Episode:
    """Queues and obstacles to pass. Leaders race or brake, oncoming cars speed up, and somebody follows."""
    random = np.random.default_rng(seed)
    limit = random.uniform(13, 28)
    road = _road(random, oncoming_lanes=1, speed_limit=limit)
    slow = limit * random.uniform(0.15, 0.8) * (random.random() < 0.8)
    vehicles, events, s = [], [], 200 + limit * random.uniform(4, 8)
    for number in range(random.choice([1, 1, 2, 3])):
        kind = str(random.choice(["car", "truck", "cyclist", "van"] if slow < 8 else ["car", "truck"]))
        vehicles.append({"name": f"leader {number}", "kind": kind, "s": s, "speed": slow})
        s += random.uniform(18, 110)
    if random.random() < 0.7:  # the whole queue does the same, or the leaders would drive through each other
        racing = random.random() < 0.6
        change = _speed_change(
            random, "", *((slow + 1, limit + 3, 2.5) if racing else (0, slow, 8 * road["friction"]))
        )
        events += [change | {"actor": vehicle["name"]} for vehicle in vehicles]
    s, speed = random.uniform(300, 900), limit * random.uniform(0.6, 1.15)
    change = _speed_change(random, "", speed, speed + 6, 2.0) if random.random() < 0.4 else None
    while s < 4000:
        vehicles.append({"name": f"oncoming {len(vehicles)}", "oncoming": True, "s": s, "speed": speed})
        events += [change | {"actor": vehicles[-1]["name"]}] if change else []
        s += 30 + random.exponential(500)
    vehicles = [vehicle | {"driver": "scripted"} for vehicle in vehicles]
    if random.random() < 0.4:
        vehicles.append(
            {
                "name": "follower",
                "s": 200 - random.uniform(40, 80),
                "speed": 0.7 * limit,
                "desired_speed": limit,
                "time_gap": 1.0,
            }
        )
    if random.random() < 0.25:
        road["sight_distance"] = random.uniform(150, 700)
    step = float(random.choice([0.05, 0.1, 0.1, 0.2]))
    return {
        "step": step,
        "road": road,
        "ego": {"s": 200, "speed": 0.6 * limit},
        "vehicles": vehicles,
        "events": events,
    }


def racing(seed: int) -> Episode:
    """The vehicle being passed speeds up at the worst moment, with little to spare for oncoming."""
    random = np.random.default_rng(seed)
    limit = random.uniform(16, 28)
    slow, length = limit * random.uniform(0.3, 0.75), random.choice([4.5, 12.0, 16.5])
    passing = 5.0 + (length + 12 + 1.5 * slow) / (limit - slow) + (limit - slow) / 4
    leader = {"name": "leader", "s": 55 + 1.5 * slow + length / 2, "speed": slow, "length": length}
    car = {
        "name": "car",
        "oncoming": True,
        "s": 50 + 2 * limit * passing * random.uniform(0.9, 1.5),
        "speed": limit,
    }
    race = {"to": limit * random.uniform(0.85, 1.15), "rate": random.uniform(0.5, 3.5)}
    return {
        "duration": passing * 1.6 + 3,
        "road": {"length": 4000, "oncoming_lanes": 1, "speed_limit": limit},
        "ego": {"s": 50, "speed": slow},
        "vehicles": [vehicle | {"driver": "scripted"} for vehicle in (leader, car)],
        "events": [
            {
                "when": {"ego_changes_lane": True, "delay": random.uniform(0, 0.7 * passing)},
                "actor": "leader",
                "speed": race,
            }
        ],
    }


def pursued(seed: int) -> Episode:
    """The car behind pulls out to pass as well, at about the same moment, and never brakes."""
    random = np.random.default_rng(seed)
    limit = random.uniform(20, 28)
    slow = limit * random.uniform(0.45, 0.7)
    when = {"time": random.uniform(0, 1.5)}
    return {
        "duration": 14,
        "road": {"length": 4000, "oncoming_lanes": 1, "speed_limit": limit},
        "ego": {"s": 200, "speed": slow},
        "vehicles": [
            {"name": "truck", "kind": "truck", "s": 211 + 1.5 * slow, "speed": slow, "driver": "scripted"},
            {
                "name": "follower",
                "s": 195 - slow * random.uniform(1.2, 4),
                "speed": slow,
                "driver": "scripted",
            },
        ],
        "events": [
            {"when": when, "actor": "follower", "change_lane": {"to": 1, "oncoming": True, "duration": 2.5}},
            {"when": when, "actor": "follower", "speed": {"to": 1.4 * limit, "rate": random.uniform(2, 4)}},
        ],
    }


def hunted(seed: int) -> Episode:
    """Somebody behind pulls out at any moment of the pass, races far past the limit, and never brakes."""
    random = np.random.default_rng(seed)
    limit = random.uniform(17, 28)
    road = _road(random, oncoming_lanes=1, speed_limit=limit)
    slow = limit * random.uniform(0.45, 0.75)
    own = slow + random.uniform(0, 4) * (random.random() < 0.5)
    leader = {"kind": str(random.choice(["truck", "car"])), "s": 311 + own * random.uniform(1.3, 2.5)}
    follower = {
        "kind": str(random.choice(["motorcycle", "car"])),
        "s": 300 - random.uniform(20, 130),
        "speed": own + random.uniform(0, 6) * (random.random() < 0.5),
    }
    when = {"ego_changes_lane": True, "delay": random.uniform(0, 6)}
    spurt = {"to": limit * random.uniform(1.2, 1.7), "rate": road["friction"] * random.uniform(2, 7)}
    return {
        "duration": 18,
        "road": road,
        "ego": {"s": 300, "speed": own},
        "vehicles": [
            {"name": "leader", "speed": slow, "driver": "scripted", **leader},
            {"name": "follower", "driver": "scripted", **follower},
        ],
        "events": [
            {"when": when, "actor": "follower", "change_lane": {"to": 1, "oncoming": True, "duration": 2}},
            {"when": when, "actor": "follower", "speed": spurt},
        ],
    }


def highway(seed: int) -> Episode:
    """Scripted cars at their own speeds in every lane, which change lanes and brake without looking."""
    random = np.random.default_rng(seed)
    lanes, limit = int(random.integers(2, 5)), random.uniform(22, 36)
    road = _road(random, lanes=lanes, speed_limit=limit)
    road.pop("segments", None)
    own = int(random.integers(1, lanes + 1))
    vehicles, events = [], []
    for lane in range(1, lanes + 1):
        speed = limit * (random.uniform(0.3, 0.85) if lane <= own else random.uniform(0.7, 1.35))
        s = 900 + limit * random.uniform(3, 6) if lane == own else random.uniform(0, 900)
        while s < 2200:
            name = f"car {len(vehicles)}"
            vehicles.append({"name": name, "lane": lane, "s": s, "speed": speed, "driver": "scripted"})
            if random.random() < 0.15 and s > 900:
                to = int(np.clip(lane + random.choice([-1, 1]), 1, lanes))
                change = {
                    "to": to,
                    "duration": random.uniform(2.5, 5),
                    "signals": bool(random.random() < 0.5),
                }
                events.append(
                    {"when": {"ego_within": random.uniform(45, 120)}, "actor": name, "change_lane": change}
                )
            elif random.random() < 0.1 and s > 900:
                events.append(_speed_change(random, name, 0, speed, 6 * road["friction"]))
            s += 25 + random.exponential(220)
    ego = {"lane": own, "s": 900, "speed": 0.7 * limit}
    return {"road": road | {"length": 6000}, "ego": ego, "vehicles": vehicles, "events": events}


def darting(seed: int) -> Episode:
    """Somebody steps out from either side, near or far, and may stop or fall on the way."""
    random = np.random.default_rng(seed)
    limit, side = random.uniform(7, 26), random.choice([-1, 1])
    road = {
        "length": 2000,
        "oncoming_lanes": 1,
        "speed_limit": limit,
        "friction": float(random.choice([1.0, 1.0, 0.6])),
    }
    person = {"name": "person", "s": 250, "d": side * random.uniform(3.9, 8)}
    trigger = {"ego_within": random.uniform(3, 12 + limit * limit / 5)}
    events = [
        {
            "name": "go",
            "when": trigger,
            "actor": "person",
            "walk": {"to_d": -side * 6.0, "speed": random.uniform(0.6, 4)},
        }
    ]
    if random.random() < 0.4:
        mishap = {str(random.choice(["stop", "fall"])): True}
        events.append({"when": {"after": "go", "delay": random.uniform(0.3, 5)}, "actor": "person"} | mishap)
    step = float(random.choice([0.02, 0.05, 0.1, 0.1, 0.2]))
    return {
        "duration": 45,
        "step": step,
        "road": road,
        "ego": {"s": 100, "speed": limit},
        "pedestrians": [person],
        "events": events,
    }


def braking_would_avoid(trace: np.ndarray, grip: float, delay: float = 0.3) -> bool:
    """Replay a darting episode with the ego braking fully `delay` after the person starts."""
    ego, person = (trace[trace["name"] == name] for name in ("ego", "person"))
    start = max(0, int(np.argmax(person["y"] != person["y"][0])) - 1)
    time = np.arange(0, 12, 0.005)
    speed = ego["speed"][start]
    braked = np.clip(time - delay, 0, speed / grip)
    x = ego["x"][start] + speed * (np.minimum(time, delay) + braked) - 0.5 * grip * braked**2
    # After a collision the trace ends, and the person is taken to carry on as they were.
    clock = ego["time"][start] + time
    drift = (person["y"][-1] - person["y"][-2]) / ego["time"][1]
    y = np.interp(clock, person["time"], person["y"]) + drift * np.maximum(0, clock - person["time"][-1])
    half = np.interp(clock, person["time"], person["length"]) / 2
    moving = time < delay + speed / grip
    return not np.any(
        moving & (abs(x - person["x"][0]) < 2.25 + 0.25) & (abs(y - ego["y"][start]) < 0.9 + half)
    )
