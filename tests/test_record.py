import csv
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import imitation
import numpy as np
import pygame
import pytest

import passlane
from passlane.decision.features import FEATURES
from passlane.decision.simulated import DRIVERS, SimulatedDriver
from passlane.scenarios.describe.scenario import load_scenario
from passlane.scenarios.record.compare import drive_both
from passlane.scenarios.record.drives import simulate
from passlane.scenarios.record.logbook import Logbook
from passlane.scenarios.record.person import Seat
from passlane.scenarios.record.situations import in_turn, load_situations
from passlane.simulator.view.cockpit import Cockpit

SAMPLES = Path(__file__).parent / "samples"
TRUCK = """
duration: {duration}
road: {{length: 3000, oncoming_lanes: 1, speed_limit: 25, sight_distance: {sight}, keep: {keep}}}
ego: {{s: 20, speed: 15}}
vehicles: [{{kind: truck, s: 60, speed: 15, driver: scripted}}, {oncoming}]
"""


def rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def truck(folder, duration=25, sight=800, keep="right", oncoming=()):
    cars = ", ".join(f"{{oncoming: true, s: {s}, speed: 25, driver: scripted}}" for s in oncoming)
    path = folder / "truck.yaml"
    path.write_text(TRUCK.format(duration=duration, sight=sight, keep=keep, oncoming=cars))
    return path


def record(cli, *more, driver="normal"):
    return cli("record", "--driver", driver, "--episodes", 7, "--out", "me.csv", *more)


def test_each_gap_in_a_stream_is_one_row(cli, tmp_path):
    # They close at 40 m/s, so the cars are 6, 8.5 and 11 s away, and the road is clear behind them.
    scenario = truck(tmp_path, duration=30, oncoming=(264.5, 364.5, 464.5))
    assert record(cli, "--scenario", scenario, "--episodes", 1).returncode == 0
    found = rows("me.csv")
    assert [float(row["oncoming_gap"]) for row in found] == pytest.approx([6, 7.5, 7.5, 30], abs=0.3)
    assert [row["overtook"] + row["allowed"] for row in found] == ["00", "00", "00", "11"]
    assert {(row["speed_loss"], row["leader_length"]) for row in found} == {("10.0", "12.0")}


class Coin(SimulatedDriver):
    def keenness(self, features):
        return np.zeros(len(features))


def chances_of(driver, episodes):
    found = {}
    for entries in in_turn(list(load_situations().values()), range(900_000, 900_000 + episodes), 250):
        list(simulate(driver, entries, lambda heat, c: found.update({c: int(heat.engine.seeds[c.world])})))
    return found


def test_no_feature_reveals_a_decision_made_by_a_coin():
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.model_selection import GroupKFold, cross_val_score

    found = chances_of(Coin(**vars(DRIVERS["normal"])), 1000)
    features, labels = np.array([c.features for c in found]), np.array([c.overtook for c in found])
    groups, learner = list(found.values()), HistGradientBoostingClassifier(max_iter=30)
    scores = cross_val_score(learner, features, labels, groups=groups, cv=GroupKFold(3), scoring="roc_auc")
    assert labels.mean() == pytest.approx(0.5, abs=0.03) and scores.mean() == pytest.approx(0.5, abs=0.04)


def test_a_row_is_the_same_whatever_the_answer_and_a_run_up_makes_none(tmp_path):
    cases = load_scenario(truck(tmp_path, duration=35, sight=250)).cast([0])
    keen, unwilling = (replace(DRIVERS["normal"], caution=caution) for caution in (0.1, 10))
    yes, no = [], []
    list(simulate(keen, [cases], lambda _, chance: yes.append(chance)))
    list(simulate(unwilling, [cases], lambda _, chance: no.append(chance)))
    assert [(c.overtook, c.allowed) for c in yes] == [(True, False)]
    assert [c.overtook for c in no] == [False] * 4
    assert yes[0].features.tolist() == no[0].features.tolist()


def test_a_second_run_adds_fresh_episodes_and_seeds(cli):
    record(cli)
    before, first = Path("me.csv").read_bytes(), rows("me.csv")
    assert "Added" in record(cli).stdout
    assert Path("me.csv").read_bytes().startswith(before)
    second = rows("me.csv")[len(first) :]
    for column in "episode", "seed":
        assert min(int(row[column]) for row in second) > max(int(row[column]) for row in first)
    assert {row["episode"] for row in rows("me.following.csv")} == {str(n) for n in range(1, 15)}


def test_the_samples_can_be_added_to(cli):
    shutil.copy(SAMPLES / "recording-v1.csv", "me.csv")
    shutil.copy(SAMPLES / "recording-v1.following.csv", "me.following.csv")
    counts = len(rows("me.csv")), len(rows("me.following.csv"))
    assert record(cli).returncode == 0 and set(FEATURES) < set(rows("me.csv")[0])
    assert len(rows("me.csv")) > counts[0] > 0 and len(rows("me.following.csv")) > counts[1] > 0


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("me.csv", b"a,b\n1,2\n", "header"),
        ("me.csv", b"\xff\x00\xfe", "header"),
        ("me.csv", (SAMPLES / "recording-v1.csv").read_bytes().replace(b"ing-1", b"ing-2"), "line 2"),
        ("me.csv", (SAMPLES / "recording-v1.csv").read_bytes().replace(b"simulated normal", b"Al"), "'Al'"),
        ("me.following.csv", (SAMPLES / "recording-v1.following.csv").read_bytes(), "another recording"),
    ],
    ids=["table", "binary", "newer", "other driver", "orphan"],
)
def test_any_other_file_is_refused_and_left_alone(cli, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    done = record(cli)
    assert done.returncode == 2 and name in done.stderr and cause in done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]


@pytest.mark.parametrize(
    "arguments, cause",
    [([], "no display"), (["--driver", "norml"], "'normal'"), (["--driver", "normal", "--out", "a"], ".csv")],
)
def test_bad_usage_names_the_cause_and_writes_nothing(cli, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
    done = cli("record", *arguments)
    assert done.returncode == 2 and cause in done.stderr and not list(tmp_path.iterdir())


def start(folder, *arguments, **variables):
    command = [sys.executable, "-m", "passlane", "record", "--out", "me.csv", *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=folder, env=os.environ | variables, stdout=subprocess.PIPE, text=True
    )


def wait_for_row(path, process, meanwhile=lambda: None):
    while not (path.exists() and rows(path)):
        assert process.poll() is None
        meanwhile()
        time.sleep(0.1)


def test_a_killed_run_leaves_whole_rows_that_can_be_added_to(cli, tmp_path):
    with start(tmp_path, "--driver", "normal", "--episodes", 100_000) as process:
        wait_for_row(tmp_path / "me.csv", process)
        process.kill()
    kept = rows("me.csv")
    assert all(row["allowed"] in ("0", "1") for row in kept)
    assert record(cli).returncode == 0 and rows("me.csv")[: len(kept)] == kept


def sit(folder, monkeypatch, steers, events, name="me", **road):
    """Drive behind the truck, with `events` posted at their ticks."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    cockpit, frames = Cockpit(steers=steers), []
    cockpit.open()
    seat = Seat(
        load_scenario(truck(folder, **road)).cast([0]), "t", Logbook(folder / "me.csv", name), cockpit
    )
    for tick, frame in enumerate(seat.frames("")):
        frames.append(frame)
        for kind, details in events.get(tick, []):
            pygame.event.post(pygame.event.Event(kind, details))
        cockpit.poll()
    cockpit.close()
    return seat.heat.results()[0].summary, rows(folder / "me.csv"), frames


BUTTON = [(pygame.JOYBUTTONDOWN, {"button": 0})]


def test_the_car_passes_only_once_the_button_is_pressed(tmp_path, monkeypatch):
    summary, found, frames = sit(tmp_path, monkeypatch, False, {130: BUTTON}, name="=1+1", duration=32)
    assert {frame.dashboard.state for frame in frames[1:130]} == {"follow"} and summary["overtakes"] == 1
    assert [(row["time"], row["overtook"]) for row in found] == [("0.0", "0"), ("10.0", "1")]
    assert found[0]["driver"] == "'=1+1" and not (tmp_path / "me.following.csv").exists()


def test_a_person_is_shown_nothing_beyond_the_sight_distance(tmp_path, monkeypatch):
    *_, frames = sit(tmp_path, monkeypatch, False, {}, duration=6, sight=200, oncoming=[400])
    ahead = np.array([frame.actors["s"][2] - frame.actors["s"][0] for frame in frames])
    assert ahead[-1] == pytest.approx(140, abs=5) and not ((ahead > 200) & (ahead < 10_000)).any()


def test_a_vetoed_press_is_a_yes_and_the_screen_says_why(tmp_path, monkeypatch):
    summary, found, frames = sit(tmp_path, monkeypatch, False, {10: BUTTON}, duration=9, sight=200)
    assert [(row["overtook"], row["allowed"]) for row in found] == [("1", "0")]
    assert summary["oncoming_time"] == 0 and "sight 200" in frames[-2].dashboard.waiting_for


@pytest.mark.parametrize("keep, out", [("right", -1), ("left", 1)])
def test_a_person_can_pass_with_the_stick(tmp_path, monkeypatch, keep, out):
    moves = {95: (0, out), 96: (1, -1), 112: (0, 0), 135: (1, 0), 190: (0, -out), 207: (0, 0)}
    events = {tick: [(pygame.JOYAXISMOTION, {"axis": a, "value": v})] for tick, (a, v) in moves.items()}
    summary, found, frames = sit(tmp_path, monkeypatch, True, events, keep=keep, duration=28)
    assert (summary["overtakes"], summary["ended_by"]) == (1, "duration")
    assert abs(frames[-1].actors["d"][0]) == pytest.approx(1.75, abs=0.2)
    assert [(row["time"], row["speed"], row["overtook"]) for row in found] == [("0.0", "15.0", "1")]
    times = [float(row["time"]) for row in rows(tmp_path / "me.following.csv")]
    assert 5.0 in times and 26.0 in times and not any(10.5 < moment < 20 for moment in times)


@pytest.mark.parametrize("mode, keys", [([], ["key", "Return"]), (["--steer"], ["keydown", "Left"])])
def test_real_keys_in_a_real_window_record_a_pass(display, tmp_path, mode, keys):
    def xdotool(*words):
        environment = os.environ | {"DISPLAY": display}
        return subprocess.check_output(["xdotool", *words], env=environment, timeout=120, text=True).strip()

    scenario = truck(tmp_path)
    with start(tmp_path, "--scenario", scenario, "--episodes", 1, *mode, DISPLAY=display) as process:
        try:
            xdotool("windowfocus", "--sync", xdotool("search", "--sync", "--onlyvisible", "--class", "."))
            xdotool("sleep", "0.5", "key", "space")
            wait_for_row(tmp_path / "me.csv", process, lambda: xdotool(*keys))
            xdotool("key", "Escape")
            assert "Wrote 1 decision, 1 to pass" in process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert [(row["driver"], row["overtook"]) for row in rows(tmp_path / "me.csv")] == [("me", "1")]


def test_models_of_recordings_drive_like_their_drivers():
    cautious, normal = (imitation.measure(name, 1000, 250, seed=700_000) for name in ("cautious", "normal"))
    for each in cautious, normal:
        assert each.agreement > 0.9 and each.rate == pytest.approx(each.driver_rate, rel=0.1)
    assert imitation.distinct(cautious, normal)
    for scenario, settings in ("overtake", {}), ("rural", {}), ("highway", {"spacing": 100}):
        results = passlane.run_many(scenario, 20, model=normal.model, parameters=settings)
        assert sum(result.summary["overtakes"] for result in results) > 0, scenario


def test_a_recorded_drive_is_replayed_beside_a_model(cli):
    record(cli)
    first = rows("me.csv")[0]
    [(driver, model)] = drive_both([(first["scenario"], first["seed"])], first["driver"], "cautious")
    tick = round(10 * float(first["time"]))
    assert driver.series["gap"][tick] == pytest.approx(float(first["leader_gap"]), abs=1e-3)
    assert len(model.series["time"]) == 641 and model.distance < driver.distance
