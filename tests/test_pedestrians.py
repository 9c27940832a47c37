"""People who walk by their own judgement, and those who are told to."""

import numpy as np
import pytest
from support import TWO_WAY, drive, rows, scenario, scripted

import passlane

STREET = TWO_WAY | {"speed_limit": 14}


def watch(*people, **keys):
    result = drive("passive", **({"road": STREET, "ego": {"s": 0}, "pedestrians": people} | keys))
    assert result.summary["other_collisions"] == 0
    return result


def crossing(name="ann", s=300, **keys):
    return {"name": name, "s": s, "d": -4.5, "goal": [s, 5]} | keys


def on_road(person):
    return person[abs(person["d"]) < 3.5]


@pytest.mark.parametrize("step", [0.02, 0.2])
@pytest.mark.parametrize("goal", [[300, 5], [330, -5], [280, 9], [300, -1.75], [310, -3.6], [300, 3.6]])
@pytest.mark.parametrize("d", [-4.5, -15])
def test_people_reach_their_goals(d, goal, step):
    ann = rows(watch(crossing(d=d, goal=goal), step=step), "ann")
    assert (ann["s"][-1], ann["d"][-1]) == pytest.approx(goal, abs=0.5)
    assert ann["state"][-1] == "standing" and ann["speed"].max() < 1.5


@pytest.mark.parametrize(("distance", "waits"), [(40, True), (200, False)])
def test_somebody_waits_for_a_near_car_and_crosses_before_a_far_one(distance, waits):
    ann = rows(watch(crossing(), vehicles=[scripted("car", 300 - distance, 14)]), "ann")
    assert (on_road(ann)["time"][0] > distance / 14) == waits


@pytest.mark.parametrize(("jaywalks", "s"), [(False, 320), (True, 300)])
def test_only_a_jaywalker_ignores_a_nearby_crosswalk(jaywalks, s):
    ann = rows(watch(crossing(jaywalks=jaywalks), road=STREET | {"crosswalks": [320]}), "ann")
    assert on_road(ann)["s"] == pytest.approx(s, abs=2)


def test_people_cross_at_a_light_only_while_it_holds_the_traffic():
    road = STREET | {"crosswalks": [300], "traffic_lights": [{"s": 300, "green": 20, "amber": 3, "red": 15}]}
    times = on_road(rows(watch(crossing(), road=road), "ann"))["time"]
    assert 23 < times[0] < times[-1] < 38


def test_a_driver_yields_at_a_crosswalk_and_drives_on():
    vehicles = [{"name": "car", "s": 255, "speed": 14}]
    result = watch(crossing(), road=STREET | {"crosswalks": [300]}, vehicles=vehicles)
    ann, car = rows(result, "ann"), rows(result, "car")
    assert car["s"][abs(ann["d"]) < 3.5].max() < 296 and car["s"][-1] > 600


def test_a_group_crosses_together():
    people = [
        crossing(name, s, group="family", speed=pace) for name, s, pace in [("a", 300, 1.1), ("b", 301, 1.4)]
    ]
    result = watch(*people, vehicles=[scripted("car", 260, 14)])
    a, b = rows(result, "a"), rows(result, "b")
    assert np.hypot(a["s"] - b["s"], a["d"] - b["d"]).max() < 2.5 and a["d"][-1] > 4


def test_people_step_round_each_other():
    result = watch(crossing("a", 300, goal=[320, -4.5]), crossing("b", 320, goal=[300, -4.5]))
    a, b = rows(result, "a"), rows(result, "b")
    assert np.hypot(a["s"] - b["s"], a["d"] - b["d"]).min() > 0.45
    assert (a["s"][-1], b["s"][-1]) == pytest.approx((320, 300), abs=0.4)


@pytest.mark.parametrize("kind", ["car", "bus"])
@pytest.mark.parametrize(
    ("offset", "s", "goal"), [(-2.75, 285, [315, -4.5]), (0, 300, [300, 5]), (0, 301, [301, 5])]
)
def test_people_walk_round_a_standing_vehicle(offset, s, goal, kind):
    ann = rows(
        watch(crossing(s=s, goal=goal), vehicles=[scripted("car", 300, kind=kind, offset=offset)]), "ann"
    )
    assert (ann["s"][-1], ann["d"][-1]) == pytest.approx(goal, abs=0.4)


def test_a_darter_runs_out_without_looking():
    ann = rows(watch(crossing(mishap="darts"), vehicles=[scripted("car", 250, 14)]), "ann")
    assert on_road(ann)["time"][0] < 1.5 and ann["speed"].max() > 2.5


@pytest.mark.parametrize(("mishap", "state"), [("stops", "halted"), ("falls", "lying")])
def test_traffic_waits_for_somebody_who_stops_or_falls_halfway(mishap, state):
    result = watch(crossing(mishap=mishap), vehicles=[{"name": "car", "s": 190, "speed": 14}])
    ann = rows(result, "ann")
    assert (on_road(ann)["state"] == state).sum() >= 20 and ann["d"][-1] > 4.5
    assert rows(result, "car")["speed"].min() < 10


def test_somebody_told_to_walk_does_so_exactly():
    events = [{"actor": "ann", "when": {"time": 1}, "walk": {"to_d": 5, "speed": 2}}]
    ann = rows(watch({"name": "ann", "s": 300, "d": -5}, events=events, duration=10), "ann")
    assert ann["d"] == pytest.approx(np.clip(2 * ann["time"] - 7, -5, 5))


def test_only_those_who_cross_head_for_the_road():
    trace = passlane.run("urban", seed=1).trace
    people = trace.reshape(-1, (trace["time"] == 0).sum())
    towards = -np.diff(abs(people["d"]), axis=0) / 0.1
    strolling = np.isin(people["state"][1:], ["walking", "waiting"]) & (abs(people["d"][1:]) < 6.4)
    assert towards[strolling & (people["name"][1:] == people["name"][:-1])].max() < 0.1


def test_careful_people_are_never_hit_and_never_walk_into_a_vehicle():
    parked = [{"kind": "parked", "s": s, "offset": -2.75} for s in range(100, 400, 23)]
    traffic = {"count": 8, "oncoming": 8, "spacing": 80, "rude": 0.3, "pedestrians": 40, "jaywalkers": 0.5}
    street = scenario(
        road=STREET | {"crosswalks": [180, 420]}, ego={"s": 50}, vehicles=parked, traffic=traffic
    )
    assert [result.summary["collision_reports"] for result in passlane.run_many(street, 50)] == [[]] * 50
