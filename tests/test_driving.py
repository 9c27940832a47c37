"""How the decision stack drives, judged from traces."""

import hostile
import numpy as np
import overtaking
import pytest
import safety
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ONE_LANE, TWO_WAY, drive, rows, scripted, states

import passlane
from passlane.decision.config import Config
from passlane.scenarios.describe.library import built_in

seeded = settings(max_examples=60, deadline=None, derandomize=True)
SEEDS = st.integers(0, 10**6)


@pytest.mark.parametrize("name", built_in())
def test_built_in_scenario_passes(name):
    assert passlane.run(name).summary["failures"] == []


def test_the_demo_waits_passes_returns_and_stops_for_the_pedestrian():
    result = passlane.run("overtake")
    ego, truck, van, walker = (rows(result, name) for name in ("ego", "truck", "van", "walker"))
    out = np.flatnonzero(ego["y"] + 0.9 > 0)
    assert van["x"][out[0]] < ego["x"][out[0]] < truck["x"][out[0]]
    assert ego["x"][out[-1]] - truck["x"][out[-1]] > 8.25 + 0.8 * truck["speed"][0]
    crossing = abs(walker["y"] + 1.75) < 1.2
    assert ego["speed"][crossing].max() < 0.3
    assert ego["speed"][crossing].min() == 0
    assert ego["x"][crossing].max() + 2.25 < 798
    assert ego["speed"][-1] > 15


def test_it_takes_safe_gaps_and_only_those():
    found = overtaking.measure(range(120))
    assert found["collisions"] == 0
    assert found["offered"] >= 60
    assert len(found["missed"]) <= 0.1 * found["offered"]
    assert found["least ttc"] > 0.95
    assert all(found["comfort"][name] <= bound for name, bound in overtaking.COMFORT.items())


@pytest.mark.parametrize("family", ["two_way", "racing", "pursued", "hunted", "highway", "darting"])
@seeded
@given(seed=SEEDS)
def test_hostile_actors_never_put_it_at_fault_whatever_the_model(family, seed):
    episode = getattr(hostile, family)(seed)
    assert (
        safety.faults(family, episode, drive(**episode, options={"model": safety.models()[seed % 7]})) == []
    )


@seeded
@given(delay=st.floats(0, 7), rate=st.floats(0.5, 3), oncoming=st.floats(560, 900))
def test_a_leader_who_speeds_up_does_not_trap_it_in_the_oncoming_lane(delay, rate, oncoming):
    result = drive(
        duration=30,
        road=TWO_WAY,
        ego={"s": 50, "speed": 15},
        vehicles=[
            scripted("racer", 85, 15, kind="truck"),
            scripted("car", oncoming + 150, 25, oncoming=True),
        ],
        events=[
            {
                "when": {"ego_changes_lane": True, "delay": delay},
                "actor": "racer",
                "speed": {"to": 25, "rate": rate},
            }
        ],
    )
    ego, car = rows(result), rows(result, "car")
    exposed = (ego["y"] + 0.9 > 0) & (car["x"] > ego["x"])
    assert result.summary["collisions"] == 0
    assert result.summary["overtakes"] + result.summary["aborted_overtakes"] >= 1
    assert ((car["x"] - ego["x"] - 4.5) / (ego["speed"] + 25))[exposed].min() > 1.0


def test_it_outruns_a_racing_follower_and_then_keeps_to_its_lane_and_the_limit_again():
    result = passlane.run("too-late-to-drop-back")
    ego, truck, rider = (rows(result, name) for name in ("ego", "truck", "motorcycle"))
    level = np.argmax(rider["x"] + 1.1 > ego["x"] - 2.25)
    assert level > 0 and ego["x"][level] > truck["x"][level] + 8.25
    assert ego["y"][level] + 0.9 < rider["y"][level] - 0.4
    assert ego["y"].min() - 0.9 > -3.5
    assert 80 < 3.6 * ego["speed"].max() <= 96
    assert 3.6 * ego["speed"][-1] < 81


def test_it_brakes_for_somebody_before_they_reach_the_road():
    walk = {"when": {"ego_within": 50}, "actor": "child", "walk": {"to_d": 5, "speed": 2}}
    result = drive(
        road=TWO_WAY | {"speed_limit": 20}, pedestrians=[{"name": "child", "s": 150, "d": -7}], events=[walk]
    )
    ego, child = rows(result), rows(result, "child")
    assert child["y"][np.argmax(ego["acceleration"] < -2)] < -5
    assert result.summary["collisions"] == 0


def test_the_warning_comes_before_emergency_braking():
    brake = {"when": {"time": 20}, "actor": "car", "speed": {"to": 0, "rate": 7}}
    ego = rows(drive(duration=30, vehicles=[scripted("car", 90, 22)], events=[brake]))
    assert ego["acceleration"].min() < -4.5
    assert 20 < ego["time"][np.argmax(ego["warning"])] < ego["time"][np.argmax(ego["acceleration"] < -3.5)]


@pytest.mark.parametrize("time_gap", [1.0, 2.5])
def test_it_settles_at_the_configured_following_distance(time_gap):
    result = drive(
        duration=120, vehicles=[scripted("car", 150, 15)], options={"config": Config(time_gap=time_gap)}
    )
    assert rows(result, "car")["x"][-1] - rows(result)["x"][-1] - 4.5 == pytest.approx(
        3 + 15 * time_gap, abs=0.3
    )


def test_it_slows_for_a_curve_and_holds_its_lane():
    road = {"segments": [300, {"length": 150, "radius": 50}, 300], "oncoming_lanes": 1}
    ego = rows(drive(road=road, ego={"s": 20, "speed": 25}, duration=40))
    curve = (ego["s"] > 300) & (ego["s"] < 450)
    assert ego["speed"][curve].max() == pytest.approx(np.sqrt(2 * 50), abs=0.3)
    assert abs(ego["d"] + 1.75).max() < 0.25


def recovery(offset):
    ego = rows(
        drive(road=ONE_LANE | {"lane_width": 8}, ego={"s": 50, "speed": 25, "offset": offset}, duration=25)
    )
    return ego["d"] + 4


def test_steering_ignores_the_dead_band_and_is_quicker_on_large_errors():
    assert np.ptp(recovery(0.015)) == 0
    small, large = recovery(0.2), recovery(1.5)
    assert np.argmax(large < 0.3 * 1.5) < np.argmax(small < 0.3 * 0.2)
    assert abs(small[-1]) < 0.03


def test_steering_does_not_wind_up_while_saturated():
    assert recovery(3.0).min() > -0.08


def test_the_pedals_do_not_chatter_behind_a_steady_leader():
    ego = rows(drive(duration=60, vehicles=[scripted("car", 120, 15)]))
    assert np.count_nonzero(np.diff(ego["acceleration"] < -0.35)) <= 2


@pytest.mark.parametrize("name", ["overtake", "parked-car", "child-darts-out", "leader-races", "red-light"])
def test_the_verdict_is_the_same_at_every_step(name, tmp_path):
    outcomes = []
    for step in (0.02, 0.05, 0.1):
        (tmp_path / "copy.yaml").write_text(f"step: {step}\n" + built_in()[name].read_text())
        summary = passlane.run(tmp_path / "copy.yaml").summary
        outcomes.append(
            [summary[key] for key in ("failures", "collisions", "overtakes", "aborted_overtakes")]
        )
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_left_hand_traffic_is_the_mirror_image():
    keys = {"vehicles": [scripted("truck", 120, 12, kind="truck")], "duration": 25}
    right, left = (drive(road=TWO_WAY | {"keep": keep}, **keys) for keep in ("right", "left"))
    assert right.summary["overtakes"] == 1
    assert states(right) == states(left)
    np.testing.assert_allclose(rows(left)["y"], -rows(right)["y"], atol=1e-6)


def test_every_transition_gives_the_numbers_behind_it():
    pull_out = next(t for t in passlane.run("overtake").transitions if t.destination == "overtake.pull_out")
    gap, needed = (float(word) for word in pull_out.reasons[0].split() if word[0].isdigit())
    assert pull_out.reasons[0].startswith("oncoming gap")
    assert 8 < needed < gap < 20


def test_a_misspelt_threshold_is_refused(tmp_path):
    (tmp_path / "config.yaml").write_text("braking: 2\ntime_gpa: 2 s\n")
    with pytest.raises(passlane.InputError, match=r"config.yaml, line 2: .*did you mean 'time_gap'"):
        passlane.run("overtake", config=tmp_path / "config.yaml")
