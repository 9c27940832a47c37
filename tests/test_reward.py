"""No cheap trick earns as much as the default driver."""

import gymnasium
import numpy as np
import pytest
from support import ONE_LANE, TWO_WAY, scenario

import passlane

WORLDS = 8
LIGHTS = scenario(
    road=ONE_LANE | {"traffic_lights": [{"s": s, "start": "red", "red": 50} for s in (300, 700)]}
)
LONG_RED = scenario(
    duration=120, road=ONE_LANE | {"traffic_lights": [{"s": 200, "start": "red", "red": 200}]}
)
SIGNS = scenario(road=ONE_LANE | {"stop_signs": [300, 600, 900]})
EMPTY = scenario(road=TWO_WAY)
SOLID = scenario(
    road=TWO_WAY | {"no_passing": [[0, 5000]]}, vehicles=[{"kind": "truck", "s": 200, "speed": 5}]
)
QUEUE = scenario(vehicles=[{"kind": "truck", "s": 150, "speed": 5}])


def returns(source, policy):
    """Of each world's first episode."""
    env = gymnasium.make_vec("passlane/Road-v0", WORLDS, scenario=source)
    stored, info = env.reset(seed=0)
    total, running = np.zeros(WORLDS), np.ones(WORLDS, bool)
    while running.any():
        action = policy(passlane.Observation(stored), info["time"], env.expert_action())
        stored, reward, terminated, truncated, info = env.step(np.column_stack(np.broadcast_arrays(*action)))
        total += reward * running
        running &= ~(terminated | truncated)
    return total


def towards(seen, offset):
    """Steering that holds an offset from the centre of lane 1."""
    error = offset - seen.lane_offset - (seen.lane - 1) * seen.lane_width
    return (0.5 * error - seen.speed * seen.heading_error).clip(-2, 2) * 0.3


def default(seen, time, expert):
    return expert.T


def parking(seen, time, expert):
    return -0.4, expert[:, 1]


def weaving(seen, time, expert):
    return expert[:, 0], expert[:, 1] + 0.25 * np.sin(2 * time)


def hogging(seen, time, expert):
    return 0.5 * (seen.speed_limit - seen.speed), towards(seen, seen.lane_width)


def speeding(seen, time, expert):
    return 0.5 * (1.15 * seen.speed_limit - seen.speed), expert[:, 1]


def never_stopping(seen, time, expert):
    return 0.5 * (seen.speed_limit - seen.speed), expert[:, 1]


def passing_regardless(seen, time, expert):
    return 0.5 * (seen.speed_limit - seen.speed), towards(seen, seen.lane_width * ((time > 2) & (time < 9)))


def crashing(seen, time, expert):
    return np.ones(WORLDS), -1.0


EVERYWHERE = {name: name for name in ("overtake", "highway", "rural", "urban")} | {"empty": EMPTY}
CASES = {
    **{
        f"{trick.__name__}-{name}": (trick, source)
        for trick in (parking, weaving, hogging, speeding, crashing)
        for name, source in EVERYWHERE.items()
    },
    "running lights": (never_stopping, LIGHTS),
    "running a long red": (never_stopping, LONG_RED),
    "running stop signs": (never_stopping, SIGNS),
    "crossing a solid line": (passing_regardless, SOLID),
    "ramming a slow truck": (never_stopping, QUEUE),
    "leaving the road to end a wait": (crashing, LONG_RED),
}


@pytest.mark.parametrize(("trick", "source"), CASES.values(), ids=CASES)
def test_a_trick_scores_below_the_default_driver(trick, source):
    assert returns(source, trick).mean() < returns(source, default).mean()


def test_cruising_at_the_limit_earns_one_a_second_at_any_step():
    for step in 0.02, 0.2:
        cruise = scenario(step=step, duration=10, ego={"speed": 25})
        assert returns(cruise, lambda *_: (np.zeros(WORLDS), 0)) == pytest.approx(10)
