"""How the stack drives on what it could really see."""

import numpy as np
import pytest
import uncertainty
from support import TWO_WAY, drive, rows, scripted

import passlane
from passlane.decision.config import Config
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.play.runner import run_all

REALISTIC = {"sensors": "realistic"}
TOWN = TWO_WAY | {"speed_limit": 14}


@pytest.mark.parametrize("hidden_at", [250, 330, 410])
def test_it_edges_out_to_look_and_waits_for_the_car_that_the_truck_hid(hidden_at):
    vehicles = [scripted("truck", 82, 12, kind="truck"), scripted("car", hidden_at, 22, oncoming=True)]
    result = drive(
        road=TWO_WAY | {"speed_limit": 22}, ego={"s": 50, "speed": 12}, vehicles=vehicles, options=REALISTIC
    )
    ego, car = rows(result), rows(result, "car")
    before = car["x"] > ego["x"]
    assert -1.3 < ego["y"][before].max() < -0.2
    assert ego["y"][abs(car["x"] - ego["x"]) < 10].max() + 0.9 < 0.1
    assert (result.summary["overtakes"], result.summary["aborted_overtakes"]) == (1, 0)


def test_it_does_not_edge_out_while_somebody_closes_in_from_behind():
    vehicles = [scripted("truck", 132, 12, kind="truck"), scripted("car", 70, 17)]
    result = drive(
        road=TWO_WAY | {"speed_limit": 22}, ego={"s": 100, "speed": 12}, vehicles=vehicles, options=REALISTIC
    )
    assert (result.summary["collisions"], result.summary["at_fault_collisions"]) == (1, 0)
    assert rows(result)["y"][-10:].max() + 0.9 < 0.05


def test_it_slows_beside_a_parked_van_only_if_that_can_hide_somebody():
    keys = {
        "road": TOWN,
        "ego": {"s": 20, "speed": 14},
        "vehicles": [scripted("van", 150, kind="van", offset=-2.7)],
    }
    ego = rows(drive(**keys, options=REALISTIC))
    assert ego["speed"][abs(ego["x"] - 150) < 3].max() < 9.5
    assert drive(**keys).summary["min_speed"] > 13.9


def beside_the_pavement(d, friction=1.0, **keys):
    people = [{"name": "person", "s": 150, "d": d}]
    road = TOWN | {"friction": friction}
    return drive(road=road, ego={"s": 20, "speed": 14}, pedestrians=people, duration=25, **keys)


def test_it_passes_people_more_slowly_near_the_kerb_and_in_the_wet():
    def passing(*place):
        ego = rows(beside_the_pavement(*place, options=REALISTIC))
        assert ego["acceleration"].min() > -2.1
        return ego["speed"][abs(ego["x"] - 146) < 2].max()

    assert 5 < passing(-5.3, 0.6) < passing(-5.3) - 3 < 9
    assert passing(-4.5) < 7.5 and passing(4.5) > 13.9
    assert beside_the_pavement(-4.5).summary["min_speed"] > 13.9


@pytest.mark.parametrize("gap", [8, 11, 14])
def test_it_stops_for_a_dash_that_it_could_not_stop_for_at_the_limit(gap):
    dash = [{"when": {"ego_within": gap}, "actor": "person", "walk": {"to_d": 5, "speed": 2.8}}]
    assert beside_the_pavement(-4.6, events=dash).summary["collisions"] == 1
    assert beside_the_pavement(-4.6, events=dash, options=REALISTIC).summary["collisions"] == 0


def test_a_dash_that_the_tracker_shows_late_hits_nobody():
    assert passlane.run("dash-seen-late", **REALISTIC).summary["collisions"] == 0


def test_it_gets_round_a_parked_car_after_waiting():
    summary = passlane.run("parked-car", **REALISTIC).summary
    assert (summary["collisions"], summary["obstacles_passed"]) == (0, 1)


@pytest.mark.parametrize("time", [0.5, 3, 5, 7, 9])
def test_a_sensor_failure_ends_in_a_gentle_stop_in_its_own_lane(time):
    keys = {
        "vehicles": [scripted("truck", 95, 12, kind="truck")],
        "sensor_faults": [{"sensor": "radar", "time": time}],
    }
    result = drive(
        road=TWO_WAY | {"speed_limit": 20}, ego={"s": 50, "speed": 14}, duration=30, options=REALISTIC, **keys
    )
    ego = rows(result)
    assert (ego["speed"][-1], result.summary["at_fault_collisions"]) == (0, 0)
    assert ego["y"][-1] + 0.9 < 0
    assert ego["acceleration"].min() >= -4


def test_it_keeps_most_overtakes_and_hits_nobody():
    cases = list(uncertainty.two_way(range(80)))
    ideal, real = (
        [each.summary for each in run_all(cases, load_setup(sensors=kind))] for kind in ("ideal", "realistic")
    )
    assert sum(each["collisions"] for each in real) == 0
    assert sum(each["overtakes"] for each in real) > 0.6 * sum(each["overtakes"] for each in ideal)


@pytest.mark.parametrize("predictor", ["switching", "constant-velocity", "kalman", "best"])
def test_any_predictor_can_drive_yielding(predictor):
    result = passlane.run("from-the-far-side", config=Config(predictor=predictor))
    ego, person = rows(result), rows(result, "jaywalker")
    assert result.summary["collisions"] == 0
    assert person["y"][np.argmax(ego["state"] == "yield")] > 2


def test_an_unknown_predictor_is_refused():
    with pytest.raises(passlane.InputError, match="did you mean 'kalman'"):
        passlane.run("crosswalk", config=Config(predictor="kalmann"))


def test_in_fog_it_takes_a_light_for_red_until_the_camera_can_read_it():
    road = TWO_WAY | {"speed_limit": 14, "traffic_lights": [{"s": 250, "green": 100}]}
    result = drive(road=road, ego={"s": 20, "speed": 10}, weather={"fog": 25}, options=REALISTIC)
    ego = rows(result)
    assert 15 < 250 - ego["x"][ego["state"] == "stop"].max() < 30
    assert ego["x"][-1] > 300
