"""Fault for a collision, and the counts of overtakes and offences."""

import numpy as np
import pytest
from support import ONE_LANE, TWO_WAY, drive, scripted

HIGHWAY = ONE_LANE | {"lanes": 3}
KEEP, LEFT, RIGHT, FASTER, SLOWER = range(5)
DISCRETE = {"actions": "discrete"}


def commands(**at):
    """A discrete policy: `left=[10]` presses left in the tenth tick."""
    ticks = {tick: {"left": LEFT, "right": RIGHT}[name] for name, when in at.items() for tick in when}
    clock = iter(range(10**6))
    return lambda _: ticks.get(next(clock), KEEP)


def event(actor, when, **action):
    return {"actor": actor, "when": when, **action}


def darting(within):
    walk = event("child", {"ego_within": within}, walk={"to_d": -1.75, "speed": 3})
    return {"pedestrians": [{"name": "child", "s": 200, "d": -3.8}], "events": [walk]}


def cutting_in(within, speed=5):
    change = event("other", {"ego_within": within}, change_lane={"to": 1, "duration": 1})
    return {"road": HIGHWAY, "vehicles": [scripted("other", 150, speed, lane=2)], "events": [change]}


CASES = {
    "rear-ended": ({"vehicles": [scripted("other", 10, 30)]}, "struck"),
    "side-swiped": (cutting_in(0.5, speed=20) | {"ego": {"s": 150, "speed": 20}}, "struck"),
    "head-on in its own lane": (
        {"road": TWO_WAY, "vehicles": [scripted("other", 300, 20, oncoming=True, offset=-3.5)]},
        "could not",
    ),
    "a child darts out too close": (darting(18), "could not"),
    "a child darts out far ahead": (darting(40), "would have"),
    "a cut-in too close": (cutting_in(14), "could not"),
    "a cut-in far ahead": (cutting_in(35), "would have"),
    "the leader brakes": (
        {
            "vehicles": [scripted("other", 80, 20)],
            "events": [event("other", {"time": 2}, speed={"to": 0, "rate": 8})],
        },
        "would have",
    ),
    "somebody walks towards it in the lane": (
        {"pedestrians": [{"s": 110, "d": -1.75, "goal": [0, -1.75]}]},
        "would have",
    ),
    "fog": ({"road": ONE_LANE | {"sight_distance": 20}, "vehicles": [scripted("other", 200)]}, "too fast"),
    "fog shorter than a step": (
        {
            "road": ONE_LANE | {"sight_distance": 5},
            "ego": {"s": 50, "speed": 70},
            "vehicles": [scripted("other", 200.5 + 7 * 0.99 - 6)],
        },
        "too fast",
    ),
    "partly in the oncoming lane": (
        {
            "road": TWO_WAY,
            "ego": {"s": 50, "speed": 20, "offset": 1.2},
            "vehicles": [scripted("other", 43, 30)],
        },
        "oncoming",
    ),
}


@pytest.mark.parametrize("step", [0.02, 0.05, 0.1])
@pytest.mark.parametrize("case", CASES)
def test_fault_is_the_same_at_every_step(case, step):
    keys, cause = CASES[case]
    summary = drive("passive", step=step, duration=20, **keys).summary
    assert cause in summary["collision_reports"][0]["cause"]
    assert summary["at_fault_collisions"] == (cause not in ("struck", "could not"))


def test_being_struck_while_changing_lane_is_the_egos_fault():
    vehicles = [scripted("other", 20, 30, lane=2)]
    summary = drive(commands(left=[1]), options=DISCRETE, road=HIGHWAY, vehicles=vehicles).summary
    assert summary["at_fault_collisions"] == 1
    assert "changing lane" in summary["collision_reports"][0]["cause"]


@pytest.mark.parametrize(
    ("presses", "lane", "vehicles", "counts"),
    [
        ({"left": [1], "right": [200]}, 1, [scripted("a", 130, 10)], (1, 0, 2)),
        ({"left": [1], "right": [200]}, 1, [scripted("a", 130, 10), scripted("b", 160, 10)], (2, 0, 2)),
        ({"left": [1, 70], "right": [140, 210]}, 1, [scripted("a", 130, 10)], (1, 0, 4)),
        ({"left": [1], "right": [200]}, 1, [scripted("a", 200)], (0, 0, 2)),
        ({"left": [1], "right": [100]}, 1, [scripted("a", 110, 20)], (0, 1, 2)),
        ({"left": [1], "right": [100]}, 1, [], (0, 0, 2)),
        ({"left": [1]}, 1, [scripted("a", 130, 10)], (0, 0, 1)),
        ({"right": [1], "left": [100]}, 2, [scripted("a", 110, 20, lane=2)], (0, 0, 2)),
        ({}, 2, [scripted("a", 130, 10)], (0, 0, 0)),
    ],
    ids=["one", "queue", "two lanes out", "standing", "abort", "empty", "stays out", "keeps right", "beside"],
)
def test_overtakes_aborts_and_lane_changes_are_counted(presses, lane, vehicles, counts):
    ego, road = {"s": 50, "speed": 20, "lane": lane}, HIGHWAY | {"speed_limit": 20}
    summary = drive(
        commands(**presses), options=DISCRETE, road=road, ego=ego, vehicles=vehicles, duration=30
    ).summary
    assert summary["collisions"] == 0
    assert (summary["overtakes"], summary["aborted_overtakes"], summary["lane_changes"]) == counts


@pytest.mark.parametrize(("start", "run"), [("red", 1), ("green", 0)])
def test_a_red_light_is_counted_once(start, run):
    road = ONE_LANE | {"traffic_lights": [{"s": 200, "start": start}]}
    assert drive("passive", road=road, duration=15).summary["red_lights_run"] == run


@pytest.mark.parametrize(("braking_ticks", "run"), [(0, 1), (30, 0)])
def test_a_stop_sign_is_run_unless_the_ego_stops_at_it(braking_ticks, run):
    pedals = iter([-1.0] * braking_ticks + [0.5] * 200)
    road = ONE_LANE | {"stop_signs": [80], "crosswalks": [84]}
    summary = drive(lambda _: np.array([next(pedals), 0.0]), road=road, duration=10).summary
    assert summary["distance"] > 40
    assert summary["stop_signs_run"] == run


@pytest.mark.parametrize(("zone", "crossed"), [([0, 500], 1), ([900, 1000], 0)])
def test_crossing_a_solid_line_is_counted_once(zone, crossed):
    road = TWO_WAY | {"no_passing": [zone]}
    summary = drive(commands(left=[1], right=[60]), options=DISCRETE, road=road, duration=15).summary
    assert summary["solid_lines_crossed"] == crossed
    assert 4 < summary["oncoming_time"] < 9
