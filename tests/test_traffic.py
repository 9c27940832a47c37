"""Scripted vehicles, IDM drivers and the background traffic."""

import numpy as np
import pytest
from support import ONE_LANE, TWO_WAY, drive, rows, scenario, scripted

import passlane

TWO_LANES = ONE_LANE | {"lanes": 2}
WATCHING = {"s": 0, "speed": 0}  # an ego that stays out of the way


def watch(name="car", **keys):
    result = drive("passive", **({"ego": WATCHING} | keys))
    assert result.summary["other_collisions"] == 0
    return rows(result, name)


def told(time, **action):
    return {"actor": "car", "when": {"time": time}, **action}


@pytest.mark.parametrize("step", [0.02, 0.05, 0.1])
def test_a_scripted_vehicle_moves_exactly_as_told(step):
    events = [told(1, speed={"to": 10, "rate": 3}), told(2, change_lane={"to": 2, "duration": 4})]
    car = watch(road=TWO_LANES, vehicles=[scripted("car", 100, 20)], events=events, step=step, duration=10)
    assert car["speed"] == pytest.approx(np.clip(23 - 3 * car["time"], 10, 20))
    assert car["x"][-1] == pytest.approx(100 + 10 * 10 + 10 + 10**2 / 6)
    assert np.interp([2, 4, 6], car["time"], car["y"]) == pytest.approx([-5.25, -3.5, -1.75])


@pytest.mark.parametrize("step", [0.02, 0.05, 0.1])
@pytest.mark.parametrize(
    ("when", "time"),
    [
        ({"time": 3}, 3),
        ({"time": 3, "delay": 1.5}, 4.5),
        ({"ego_within": 60}, 4),
        ({"ego_within": 0.01}, 10),
        ({"ego_within_time": 2}, 8),
        ({"ego_past": 150}, 5),
    ],
)
def test_each_trigger_fires_once_and_on_time(when, time, step):
    events = [
        {"name": "first", "actor": "car", "when": when, "speed": 11},
        {"actor": "car", "when": {"after": "first", "delay": 1}, "speed": 10},
    ]
    vehicles, ego = [scripted("car", 150, 10, lane=2)], {"s": 50, "speed": 20}
    car = watch(road=TWO_LANES, ego=ego, vehicles=vehicles, events=events, step=step, duration=15)
    faster = car["time"][car["speed"] == 11]
    assert faster[0] - step == pytest.approx(time, abs=1.01 * step)
    assert len(faster) * step == pytest.approx(1)


@pytest.mark.parametrize("speed", [8, 25, 33])
def test_a_named_driver_holds_its_speed_on_an_empty_road(speed):
    assert watch(vehicles=[{"name": "car", "s": 100, "speed": speed}])["speed"] == pytest.approx(speed)


@pytest.mark.parametrize(("to", "rate"), [(0, 6), (0, 1), (12, 3), (32, 1.5)])
def test_a_named_driver_changes_speed_at_the_stated_rate_and_keeps_it(to, rate):
    events = [told(2, speed={"to": to, "rate": rate})]
    car = watch(vehicles=[{"name": "car", "s": 100, "speed": 20}], events=events)
    assert car["speed"] == pytest.approx(
        np.interp(car["time"], [2, 2 + abs(to - 20) / rate], [20, to]), abs=0.01
    )


def test_a_driver_told_to_speed_up_does_not_ram_its_leader():
    vehicles = [{"name": "car", "s": 100, "speed": 10}, scripted("slow", 160, 10)]
    car = watch(vehicles=vehicles, events=[told(1, speed={"to": 30, "rate": 3})])
    assert car["speed"].max() > 13 and car["speed"][-1] == pytest.approx(10, abs=0.2)


def test_a_named_driver_stays_in_the_lane_it_was_sent_to():
    car = watch(
        road=TWO_LANES, vehicles=[{"name": "car", "s": 100, "speed": 20}], events=[told(1, change_lane=2)]
    )
    assert car["y"][car["time"] > 4] == pytest.approx(-1.75, abs=0.01)


def test_a_follower_settles_at_the_equilibrium_gap_of_idm():
    vehicles = [{"name": "car", "s": 100, "speed": 25}, scripted("slow", 200, 15)]
    gap = 200 + 15 * 120 - watch(vehicles=vehicles, duration=120)["x"][-1] - 4.5
    assert gap == pytest.approx((2 + 15 * 1.5) / np.sqrt(1 - (15 / 25) ** 4), abs=0.05)


def test_a_driver_overtakes_and_returns_unless_the_line_is_solid():
    vehicles = [{"name": "car", "s": 100, "speed": 25}, scripted("slow", 250, 12)]
    car = watch(road=TWO_LANES, vehicles=vehicles)
    assert (car["y"].max(), car["y"][-1]) == pytest.approx((-1.75, -5.25), abs=0.1)
    assert car["x"][-1] > 1400
    assert np.ptp(watch(road=TWO_LANES | {"no_passing": [[0, 5000]]}, vehicles=vehicles)["y"]) == 0


def test_a_standing_queue_gets_round_a_parked_car():
    queue = [{"name": f"car {n}", "s": 450 - 20 * n, "kind": "truck" if n == 1 else "car"} for n in range(4)]
    column = [scripted(f"passing {n}", 480 - 12 * n, 10, lane=2) for n in range(35)]
    vehicles = [{"kind": "parked", "s": 500}, *queue, *column]
    result = drive("passive", road=TWO_LANES, ego=WATCHING, vehicles=vehicles, duration=110)
    assert result.summary["other_collisions"] == 0
    for car in (rows(result, each["name"]) for each in queue):
        assert car["speed"][200:].min() < 0.1 and car["x"][-1] > 600


@pytest.mark.parametrize("oncoming", [False, True])
def test_a_driver_obeys_signs_curves_and_lights_in_either_direction(oncoming):
    road = {
        "segments": [1400, {"length": 100, "radius": 50}, 700],
        "oncoming_lanes": 1,
        "speed_signs": [[500, 10], [700, 25]],
        "stop_signs": [1000],
        "traffic_lights": [{"s": 300 + 1600 * oncoming, "start": "red", "red": 40, "green": 500}],
    }
    vehicles = [{"name": "car", "s": 100 + 2000 * oncoming, "speed": 20, "oncoming": oncoming}]
    car = watch(road=road, vehicles=vehicles, duration=220)

    def speeds(low, high):
        return car["speed"][(low < car["s"]) & (car["s"] < high)]

    assert speeds(500, 700).max() < 10.5
    assert speeds(1400, 1500).max() ** 2 / 50 < 2.3
    assert (speeds(1002.25, 1006) if oncoming else speeds(994, 997.75)).min() < 0.1
    assert 190 < abs(car["s"][399] - car["s"][0]) < 197.75
    assert abs(abs(car["d"]) - 1.75).max() < 0.15


HIGHWAY = {"length": 20000, "lanes": 3, "speed_limit": 30}
BENDS = {
    "segments": [300, {"length": 200, "radius": 60}, 100, {"length": 200, "radius": -25}, 3000],
    "lanes": 2,
    "oncoming_lanes": 2,
    "keep": "left",
}
TOWN = TWO_WAY | {"speed_limit": 14, "crosswalks": [200, 420], "traffic_lights": [420], "stop_signs": [600]}
BOTH_WAYS = {"count": 30, "oncoming": 30, "rude": 0.5, "trucks": 0.3}
IN_THE_WAY = [{"kind": "parked", "s": 500}, {"kind": "obstacle", "s": 800, "lane": 2}]
CROWDS = {
    "jam": {"road": HIGHWAY, "traffic": {"count": 100, "spacing": 1, "rude": 0.5}},
    "rude": {
        "road": HIGHWAY,
        "step": 0.2,
        "ego": {"s": 5000},
        "traffic": {"count": 60, "spacing": 12, "rude": 1},
    },
    "sparse": {"road": HIGHWAY, "step": 0.05, "traffic": {"count": 6, "spacing": 300}},
    "ice": {"road": HIGHWAY | {"friction": 0.2}, "traffic": {"count": 60, "spacing": 15, "rude": 0.5}},
    "bends": {"road": BENDS, "traffic": BOTH_WAYS},
    "wet bends": {"road": BENDS | {"friction": 0.3}, "step": 0.2, "traffic": BOTH_WAYS},
    "narrow": {"road": BENDS | {"lane_width": 2.5}, "traffic": BOTH_WAYS},
    "short": {"road": TWO_WAY | {"length": 150}, "traffic": BOTH_WAYS | {"spacing": 5}},
    "blocked": {"road": TWO_LANES, "vehicles": IN_THE_WAY, "traffic": {"count": 40, "rude": 0.3}},
    "town": {"road": TOWN, "traffic": BOTH_WAYS | {"spacing": 60, "pedestrians": 30, "jaywalkers": 0.4}},
}


@pytest.mark.parametrize("crowd", CROWDS)
def test_background_traffic_never_crashes_or_leaves_the_road(crowd):
    world = scenario(**({"ego": {"s": 100, "speed": 10}} | CROWDS[crowd]))
    assert not any(result.summary["other_collisions"] for result in passlane.run_many(world, 20))
    trace, road = passlane.run(world).trace, CROWDS[crowd]["road"]
    widest = road.get("lane_width", 3.5) * (road.get("lanes", 1) - 0.5)
    assert abs(trace["d"][(trace["kind"] != "pedestrian") & (trace["name"] != "ego")]).max() < widest + 0.3


def test_cars_that_are_put_back_among_people_land_on_the_road():
    traffic = {"count": 20, "oncoming": 20, "pedestrians": 300, "jaywalkers": 0.5}
    trace = drive(road=TOWN | {"lanes": 2}, ego={"s": 700, "speed": 10}, traffic=traffic, duration=90).trace
    assert np.isfinite(trace["x"]).all() and len(set(trace["name"][trace["kind"] == "car"])) > 45


def test_background_cars_keep_their_number_and_density_and_appear_far_away():
    traffic = {"count": 50, "spacing": 25}
    trace = drive(road=HIGHWAY, ego={"s": 5000, "speed": 20}, traffic=traffic, duration=200).trace
    trace = trace.reshape(-1, 51)
    ahead = trace["s"] - trace["s"][:, :1]
    renewed = trace["name"][1:] != trace["name"][:-1]
    assert renewed.sum() > 10 and abs(ahead[1:][renewed]).min() > 390
    assert (abs(ahead) < 625).sum(axis=1).mean() == pytest.approx(50, rel=0.15)
    assert (abs(np.diff(trace["d"], axis=0))[~renewed] > 0.01).sum() > 500  # they change lanes
