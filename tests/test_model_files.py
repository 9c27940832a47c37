"""Driver model files, and what the car makes of them."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import TWO_WAY, drive, rows, scripted, states

import passlane
from passlane.decision import RBFClassifier
from passlane.decision.features import FEATURES
from passlane.decision.model import DriverModel, Style, load_model

SAMPLES = Path(__file__).parent / "samples"
TRUCK = {"road": TWO_WAY, "vehicles": [scripted("truck", 120, 12, kind="truck")], "duration": 30}


def fitted(features, low, high, threshold, **keys):
    values = np.random.default_rng(0).uniform(low, high, (300, 1))
    return DriverModel(RBFClassifier().fit(values, values[:, 0] > threshold).network_, features, **keys)


def test_a_saved_model_drives_the_same(tmp_path):
    model = fitted({"speed_loss": "m/s"}, 0, 20, 5, style=Style(time_gap=2.5), card={"name": "mine"})
    model.save(tmp_path / "me.npz")
    loaded = load_model(tmp_path / "me.npz")
    assert (loaded.card, loaded.style.time_gap) == ({"name": "mine"}, 2.5)
    summary = drive(**TRUCK, options={"model": tmp_path / "me.npz"}).summary
    assert summary == drive(**TRUCK, options={"model": model}).summary
    assert summary["overtakes"] == 1


def test_a_version_1_model_opens():
    model = load_model(SAMPLES / "driver-v1.npz")
    assert model.features == {"speed_loss": "m/s"}
    assert model.style.time_gap == 2.0
    assert list(model.network.log_odds(np.array([[2.0], [12.0]])) > 0) == [False, True]


def test_the_model_decides_whether_the_car_wants_to_pass():
    reluctant = drive(**TRUCK, options={"model": fitted({"speed_loss": "m/s"}, 0, 20, 16)})
    assert set(states(reluctant)) == {"cruise", "follow"}


def test_far_from_its_training_data_a_model_declines():
    town_driver = fitted({"speed_loss": "m/s"}, 0, 4, 1)
    assert town_driver.network.log_odds(np.array([[13.0]])) > 0
    assert drive(**TRUCK, options={"model": town_driver}).summary["oncoming_time"] == 0


def test_a_model_follows_in_its_own_style():
    model = fitted({"speed": "m/s"}, 0, 30, 10, style=Style(time_gap=2.5))
    result = drive(duration=120, vehicles=[scripted("car", 150, 15)], options={"model": model})
    assert rows(result, "car")["x"][-1] - rows(result)["x"][-1] - 4.5 == pytest.approx(3 + 2.5 * 15, abs=0.3)


@pytest.mark.parametrize("features", [{"du0": ""}, {"speed": "km/h"}])
def test_a_feature_that_the_car_cannot_supply_is_refused_by_name(features):
    with pytest.raises(passlane.InputError, match=f"cannot supply '{next(iter(features))}'"):
        drive(options={"model": fitted(features, 0, 1, 0.5)})


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_never_unpickles(tmp_path):
    (tmp_path / "bare.npz").write_bytes(pickle.dumps(Trap(tmp_path / "sprung")))
    np.savez(tmp_path / "inside.npz", header=np.array([Trap(tmp_path / "sprung")], object))
    for name in ("bare.npz", "inside.npz"):
        with pytest.raises(passlane.InputError, match=name):
            load_model(tmp_path / name)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "version 99"),
        ({"style": {"time_gap": 0.1}}, "style.time_gap: must be from 0.8"),
        ({"features": {"speed": "m/s"}}, "names 1 features, but its network takes 7"),
    ],
)
def test_a_bad_header_is_refused(tmp_path, change, message):
    header = {"format": "passlane-driver", "version": 1, "features": FEATURES} | change
    np.savez(tmp_path / "bad.npz", header=json.dumps(header), **load_model().network.arrays())
    with pytest.raises(passlane.InputError, match=message):
        load_model(tmp_path / "bad.npz")


def test_driving_does_not_import_scikit_learn():
    code = "import sys, passlane; passlane.run('overtake'); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
