import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import passlane
from passlane.decision.features import FEATURES
from passlane.decision.model import load_model
from passlane.decision.simulated import DRIVERS


def gaps(count=300, seed=0):
    """Ten people, who take gaps of more than about 5 s."""
    random = np.random.default_rng(seed)
    gap, speed = random.uniform(0, 10, count), random.uniform(10, 30, count)
    went = (gap + random.normal(0, 1, count) > 5).astype(int)
    return pd.DataFrame({"who": np.arange(count) % 10, "gap": gap, "speed": speed, "went": went})


def saved(table, name="d.csv"):
    table.to_csv(name, index=False)
    return name


ASKED = ("--label", "went", "--features", "gap", "--features", "speed", "--group", "who")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_table_gives_a_model_of_its_rule_that_cannot_drive(cli):
    done = cli("train", saved(gaps()), *ASKED, "--out", "m.npz")
    model = load_model("m.npz")
    assert np.sign(model.network.log_odds(np.array([[4.0, 20], [6.0, 20]]))).tolist() == [-1, 1]
    assert (model.card["decisions"], model.card["groups"]) == (300, 10)
    assert model.card["held_out"]["auc"] > 0.9
    assert "cannot drive the car: the car cannot supply 'gap'" in done.stdout


def test_a_recording_gives_a_model_that_drives_like_its_driver(cli):
    cli("record", "--driver", "cautious", "--episodes", 120, "--out", "me.csv")
    assert "It can drive the car" in cli("train", "me.following.csv", "me.csv", "--out", "me.npz").stdout
    model = load_model("me.npz")
    assert model.card["data"] == ["me.csv", "me.following.csv"]
    assert model.card["simulated"] is True
    assert model.style.time_gap == pytest.approx(DRIVERS["cautious"].style.time_gap, abs=0.25)

    report = json.loads(cli("evaluate", "me.npz", "--json", "--out", "plots").stdout)
    passes = pd.read_csv("me.csv").query("overtook == 1")
    assert (report["vetoes"]["wanted"], report["vetoes"]["vetoed"]) == (len(passes), sum(passes.allowed == 0))
    rates = report["closed_loop"]
    assert rates["model_overtakes_per_km"] == pytest.approx(rates["driver_overtakes_per_km"], rel=0.25)
    assert {path.stem for path in Path("plots").iterdir()} == {
        "boundary",
        "calibration",
        "drives",
        "following",
    }

    style_only = passlane.train("me.following.csv", from_model="assertive")
    assert np.array_equal(style_only.network.packed(), load_model("assertive").network.packed())
    assert style_only.style.time_gap > 1.8
    assert "comes from 'assertive'" in " ".join(style_only.card["limits"])


@pytest.mark.parametrize("keep_following", [True, False])
def test_a_person_is_compared_with_the_model_in_their_own_episodes(cli, keep_following):
    cli("record", "--driver", "normal", "--episodes", 12, "--out", "me.csv")
    saved(pd.read_csv("me.csv").assign(driver="me"), "me.csv")
    if not keep_following:
        Path("me.following.csv").unlink()
    assert passlane.train("me.csv", "me.npz", from_model="normal").card["simulated"] is False
    report = passlane.evaluate("me.npz", "me.csv", "plots")
    assert report["closed_loop"] is None
    assert Path("plots/drives.png").read_bytes().startswith(b"\x89PNG")


def test_a_handful_of_refusals_makes_a_shipped_model_less_keen(cli):
    rows = np.array([[20, 4 + n / 2, 35, 5, 10, 30, 800] for n in range(6)])
    name = saved(pd.DataFrame(rows, columns=list(FEATURES)).assign(overtook="no"))
    refused = cli("train", name)
    assert refused.returncode == 2
    assert "column 'overtook': all 6 decisions are no, a single class" in refused.stderr
    assert cli("train", name, "--from", "normal").returncode == 0
    assert (load_model("d.npz").network.log_odds(rows) < load_model().network.log_odds(rows) - 1).all()


def test_default_features_leave_out_what_reveals_the_decision():
    table = gaps().rename(columns={"who": "subj_id"})
    late = table.went + np.random.default_rng(1).normal(0, 0.5, len(table))
    table = table.assign(lateralSpeed=late, dy1=late, RT=late, twin=3 - table.went, remark="fine")
    model = passlane.train(saved(table), label="went")
    assert list(model.features) == ["gap", "speed"]
    assert model.card["group"] == "subj_id"


def test_a_feature_that_gives_the_answer_is_refused_or_flagged(cli):
    name = saved(gaps().eval("twin = 1 - went").eval("peek = went * 100 + speed"))
    assert "'twin': it equals the label" in cli("train", name, *ASKED, "--features", "twin").stderr
    assert "cannot also be a feature" in cli("train", name, *ASKED, "--features", "WENT").stderr
    assert "'peek': it separates the classes" in cli("train", name, "--label", "went").stderr
    assert "WARNING: Possible leak: 'peek'" in cli("train", name, *ASKED, "--features", "peek").stdout


@pytest.mark.parametrize("group", ["who", None])
def test_repeated_frames_of_random_decisions_score_as_chance(group):
    events = gaps(100).assign(who=range(100), went=np.random.default_rng(3).integers(0, 2, 100))
    name = saved(events.loc[events.index.repeat(8)])
    scores = passlane.evaluate(name, label="went", features="gap,speed", group=group)["held_out"]["scores"]
    assert list(scores) == ["RBF network", "logistic regression", "SVM", "gradient boosting"]
    assert all(score["auc"] < 0.68 for score in scores.values())


def test_a_model_is_never_scored_on_its_own_training_rows():
    passlane.train(saved(gaps()), "m.npz", label="went", features=["gap", "speed"], group="who")
    gaps().sample(100, random_state=0).to_csv("again.csv", sep=";", decimal=",", float_format="%.7g")
    for name in "d.csv", "again.csv":
        assert "model" not in passlane.evaluate("m.npz", name)["held_out"]["scores"]
    grown = saved(pd.concat([gaps(), gaps(200, seed=1).eval("who = who + 10")]), "grown.csv")
    held = passlane.evaluate("m.npz", grown)["held_out"]
    assert held["decisions"] == 200
    assert held["scores"]["model"]["auc"] > 0.9
    assert passlane.train("d.csv", from_model="m.npz").card["held_out"] is None


def test_new_people_in_the_same_set_situations_count_as_unseen():
    table = gaps(600).round().assign(speed=20)
    passlane.train(saved(table[table.who < 5]), "m.npz", label="went", features="gap", group="who")
    held = passlane.evaluate("m.npz", saved(table, "all.csv"))["held_out"]
    assert held["decisions"] == 300
    assert "model" in held["scores"]


def test_a_lone_episode_is_not_split():
    assert passlane.train(saved(gaps().assign(episode=1)), label="went").card["held_out"] is None


def test_words_can_be_labels(cli):
    name = saved(gaps().replace({"went": {0: "Wait", 1: "Merge"}}))
    assert "line 2, column 'went'" in cli("train", name, *ASKED).stderr
    assert passlane.train(name, label="went=merge", features="gap").card["positives"] == gaps().went.sum()


def test_no_input_is_overwritten(cli):
    cli("train", saved(gaps()), *ASKED)
    before = {name: Path(name).read_bytes() for name in ("d.csv", "d.npz")}
    for more in ("--out", "d.csv"), ("--from", "d.npz", "--out", "./d.npz"), ():
        assert cli("train", "d.csv", *ASKED, *more).returncode == 2
    assert before == {name: Path(name).read_bytes() for name in before}


def test_other_units_than_the_models_are_refused(cli):
    cli("train", saved(gaps()), *ASKED)
    other = saved(gaps(seed=1).rename(columns={"speed": "Speed (km/h)"}), "other.csv")
    assert "it is in km/h, but d.npz takes m/s" in cli("evaluate", other, "--model", "d.npz").stderr


def test_a_column_name_is_plain_text_in_a_plot(cli):
    name = saved(gaps().rename(columns={"gap": r"$\nonsense{$ 间"}))
    assert cli("evaluate", name, "--label", "went", "--features", r"$\nonsense{$ 间").returncode == 0
    assert Path("d-evaluation/boundary.png").read_bytes().startswith(b"\x89PNG")


def test_the_sample_model_still_knows_its_training_rows():
    model = Path(__file__).with_name("samples") / "trained-v1.npz"
    assert "model" not in passlane.evaluate(model, saved(gaps()))["held_out"]["scores"]


@pytest.mark.parametrize("name", ["ngsim_us101_scenes", "ngsim_us101_lane_changers"])
def test_real_trajectories_give_a_model_that_can_drive(name):
    path = Path(os.environ.get("PASSLANE_DATA", ""), name, "tracks.csv.gz")
    if not path.is_file():
        pytest.skip(f"needs {name} under PASSLANE_DATA")
    model = passlane.train(path)
    assert 0.55 < model.card["held_out"]["auc"] < 0.9  # more would be a leak
    assert passlane.run("overtake", model=model).summary["collisions"] == 0
