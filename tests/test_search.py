import json
import shlex

import numpy as np
import pytest
import yaml
from scipy.optimize import check_grad
from support import scenario, scripted

from passlane.scenarios.judge.search.hunt import Hunt
from passlane.scenarios.judge.search.surrogate import _misfit
from passlane.scenarios.play.policies import load_setup

# At 20 m/s the ego is at the walker for a quarter of a second, out of the 200 s in which they may set off.
CROSSING = """
duration: 40
parameters:
  start: {uniform: [0, 200]}
  pace: {uniform: [3, 4]}
  idle: {uniform: [1500, 1900]}
road: {length: 2000, lanes: 2}
ego: {speed: 20}
vehicles: [{kind: parked, s: $idle, lane: 2}]
pedestrians: [{name: idler, s: 100, d: -12}, {name: runner, s: 300, d: -20}]
events:
  - {when: {time: 3}, actor: idler, fall: true}
  - {when: {time: $start}, actor: runner, walk: {to_d: 9, speed: $pace}}
expect: {max_speeding: 0}
"""
DARTING = """
duration: 20
parameters: {near: {uniform: [10, 14]}}
road: {length: 2000}
ego: {speed: 20}
pedestrians: [{name: child, s: 200, d: -3.2}]
events: [{when: {ego_within: $near}, actor: child, walk: {to_d: -1.7, speed: 8}}]
"""


@pytest.fixture
def search(cli, tmp_path):
    def run(text, *flags, out="found"):
        (tmp_path / "a.yaml").write_text(text)
        done = cli("search", "a.yaml", "--out", out, *flags)
        return done, sorted((tmp_path / out).glob("*.yaml"))

    return run


def test_a_narrow_window_is_found_shrunk_and_fails_by_the_command_at_its_top(search, cli):
    text = CROSSING.replace("{max_speeding", "{distance: {min: 200}, max_speeding")
    done, [file] = search(text, "--policy", "passive", "--budget", 100)
    assert done.returncode == 1 and "Avoidable collisions" in done.stdout and "took 100 runs" in done.stdout
    data = yaml.safe_load(file.read_text())
    assert [each["name"] for each in data["pedestrians"]] == ["runner"] and len(data["events"]) == 1
    assert "vehicles" not in data and data["duration"] <= 21 and data["expect"] == {"max_speeding": 0}
    start, pace = data["parameters"].values()
    assert start + 14.75 / pace == pytest.approx(15, abs=0.6) and start == round(start, 2)
    again = cli(*shlex.split(file.read_text().splitlines()[1])[2:], "--json")
    assert again.returncode == 1 and json.loads(again.stdout)["at_fault_collisions"] == 1
    assert cli("test", file).returncode == 0  # the stack stops for the runner


def test_a_seed_gives_the_same_files_for_any_jobs_and_none_is_overwritten(search):
    flags = "--policy", "passive", "--budget", 80, "--seed", 5
    _, [first] = search(CROSSING, *flags)
    text = first.read_text()
    first.write_text("mine")
    _, files = search(CROSSING, *flags, "--jobs", 2)
    [second] = set(files) - {first}
    assert first.read_text() == "mine" and second.read_text().replace(second.stem, first.stem) == text


def test_unavoidable_collisions_are_written_only_if_they_fail(search, cli):
    done, files = search(DARTING, "--budget", 20, "--policy", "passive")
    assert (done.returncode, files) == (0, []) and "Unavoidable collisions" in done.stdout
    done, files = search(DARTING + "expect: {collisions: 0}", "--budget", 20, "--policy", "passive", "--json")
    assert {json.loads(line)["search"]["kind"] for line in done.stdout.splitlines()} == {"unavoidable"}
    assert done.returncode == cli("test", files[0], "--policy", "passive").returncode == 1


def test_an_avoidable_collision_is_found_among_unavoidable_ones(search):
    text = DARTING.replace("[10, 14]", "[3, 35]") + "expect: {collisions: 0}"
    _, files = search(text, "--budget", 100, "--policy", "passive")
    assert {file.name.split("-")[1] for file in files} == {"avoidable", "unavoidable"}


def test_a_missed_overtake_keeps_its_truck_and_its_time(search):
    text = """
duration: 40
known_failure: slow
parameters: {v: {uniform: [10, 24]}}
road: {length: 4000, oncoming_lanes: 1}
ego: {speed: 20}
vehicles: [{name: truck, kind: truck, s: 60, speed: $v, driver: scripted}]
pedestrians: [{s: 3900, d: -20}]
expect: {overtakes: {min: 1}}
"""
    _, [file] = search(text, "--budget", 20)
    data = yaml.safe_load(file.read_text())
    assert data["duration"] == 40 and data["vehicles"][0]["name"] == "truck"
    assert not {"pedestrians", "known_failure"} & set(data)


def test_a_removal_that_would_cause_the_failure_is_not_made(search):
    text = """
duration: 30
parameters: {pace: {uniform: [10, 17]}}
road: {length: 4000}
ego: {speed: 10}
vehicles: [{name: pacer, s: 25, speed: $pace, driver: scripted}]
expect: {max_speed: {max: 16}}
"""
    _, [file] = search(text, "--budget", 30)
    assert yaml.safe_load(file.read_text())["vehicles"][0]["name"] == "pacer"


def test_a_small_grid_is_played_once_over_and_a_safe_one_exits_with_0(search):
    text = "parameters: {v: {grid: [5, 6, 7]}, k: {values: [car, bus]}}\nroad: {length: 900}\nduration: 5\n"
    done, files = search(text + "ego: {speed: $v}\nvehicles: [{s: 800, kind: $k}]")
    assert (done.returncode, files) == (0, []) and "took 6 runs" in done.stdout


def test_background_traffic_is_searched_by_seed_and_pinned(search, cli):
    text = "road: {length: 5000}\nego: {s: 500, speed: 35}\ntraffic: {count: 6, spacing: 150}\nduration: 20"
    _, files = search(text, "--policy", "passive", "--budget", 30)
    assert files and all(cli("test", file, "--policy", "passive").returncode == 1 for file in files)


def test_a_policy_that_raises_is_one_finding(search, tmp_path):
    (tmp_path / "brittle.py").write_text(
        "def drive(seen):\n    if seen[0] > 0.5:\n        raise KeyError(seen[0])\n    return 0, 0\n"
    )
    text = "parameters: {v: {normal: [18, 2]}}\nroad: {length: 900}\nego: {speed: $v}\nduration: 1"
    _, [file] = search(text, "--policy", "brittle:drive", "--budget", 30)
    assert "KeyError" in file.name and yaml.safe_load(file.read_text())["parameters"]["v"] >= 20


def test_a_bound_is_followed_into_a_corner_among_parameters_that_do_not_matter():
    idle = {f"x{number}": {"uniform": [3000, 4000]} for number in range(17)}
    random = scenario(
        duration=5,
        parameters={"a": {"uniform": [10, 20]}, "b": {"uniform": [10, 20]}, "s": {"uniform": [100, 200]}}
        | idle,
        ego={"speed": "$a"},
        vehicles=[scripted("lead", "$s", "$b"), *(scripted(name, f"${name}", 30) for name in idle)],
        expect={"min_gap": {"min": 50}},  # a corner of about 2 in a million
    )
    assert not all(result.summary["passed"] for result in Hunt(random, load_setup("passive"), 100).play())


def test_the_surrogates_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    places = rng.random((12, 3))
    data = ((places[:, None] - places) ** 2).reshape(-1, 3), np.sin(4 * places[:, 0])
    logs = np.array([0.5, -1, 0, -3])
    assert check_grad(lambda x: _misfit(x, *data)[0], lambda x: _misfit(x, *data)[1], logs) < 1e-3


def test_a_file_is_refused_as_the_folder(search):
    done, _ = search(DARTING, out="a.yaml")
    assert done.returncode == 2 and "as a folder" in done.stderr
