"""The neural forecasters: shipped weights, their files, and the training loop."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from passlane import InputError
from passlane.perception import load_predictor
from passlane.perception.forecast.deep.predictor import SHIPPED, load_deep
from passlane.perception.forecast.deep.weights import DEEP_MODELS, read_weights, write_weights
from passlane.perception.forecast.windows import FOLDS, displacement_errors

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the learn extra")
MODELS = [pytest.param(name, marks=() if name == "best" else needs_torch) for name in DEEP_MODELS]
RECORDINGS = {"eth": "biwi_eth", "hotel": "hotel", "univ": "students", "zara1": "zara01", "zara2": "zara02"}


def walkers(people, seed=0):
    """[people, 20, 2] at 1.25 m/s."""
    rng = np.random.default_rng(seed)
    heading = rng.uniform(0, 2 * np.pi, (people, 1)).repeat(20, axis=1)
    steps = 0.5 * np.stack([np.cos(heading), np.sin(heading)], axis=-1)
    return rng.uniform(-10, 10, (people, 1, 2)) + steps.cumsum(axis=1)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("people", "samples"), [(0, 20), (1, 1), (2, 7), (3, 55), (300, 20)])
def test_any_crowd_gets_as_many_different_futures_as_asked_for(name, people, samples):
    futures = load_predictor(name).predict(walkers(people)[:, :8], samples)
    assert futures.shape == (people, samples, 12, 2)
    assert np.isfinite(futures).all()
    assert all(len(np.unique(each, axis=0)) == samples for each in futures)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("fold", FOLDS)
def test_a_walker_walks_on_and_somebody_standing_stays(name, fold):
    predictor, walker = load_deep(name, fold), walkers(1)
    assert displacement_errors(predictor.predict(walker[:, :8], 1), walker[:, 8:])[1] < 1.0  # of 6 m
    assert abs(predictor.predict(np.full((1, 8, 2), 3.0), 1) - 3.0).max() < 0.4


@pytest.mark.parametrize("name", MODELS)
def test_forecasts_repeat_and_move_with_the_scene(name):
    rank = np.mgrid[:4, :4].reshape(2, 16).T[:, None].repeat(8, axis=1) * 0.7  # standing equally far apart
    history, shift = np.vstack([walkers(9)[:, :8], rank]), np.array([512_345.6, -5_412_345.7])
    futures = load_deep(name).predict(history)
    assert np.array_equal(load_deep(name).predict(history), futures)
    assert load_deep(name).predict(history + shift) - shift == pytest.approx(futures, abs=1e-3)


def test_forecasts_of_walkers_turn_with_the_scene():
    history, turn = walkers(9)[:, :8], np.array([[0.6, 0.8], [-0.8, 0.6]])
    best = load_deep("best")
    assert best.predict(history @ turn, 1) == pytest.approx(best.predict(history, 1) @ turn, abs=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_a_neighbour_changes_the_forecast_and_somebody_far_off_does_not(name):
    predictor, walker = load_deep(name), walkers(1)[:, :8]
    alone = predictor.predict(walker, 1)[0]
    other = walkers(1, seed=1)[:, :8]
    other += walker[0, -1] - other[0, -1]
    near, far = (predictor.predict(np.vstack([walker, other + gap]), 1)[0] for gap in (0.7, 50))
    assert abs(near - alone).max() > 0.01
    assert far == pytest.approx(alone, abs=1e-4)


def test_more_samples_begin_with_the_fewer():
    best, history = load_deep("best"), walkers(5)[:, :8]
    for samples in (3, 20, 30):
        assert np.array_equal(best.predict(history, samples), best.predict(history, 50)[:, :samples])


@pytest.mark.parametrize("name", DEEP_MODELS)
@pytest.mark.parametrize("fold", FOLDS)
def test_a_folds_card_lists_no_recording_of_its_scene(name, fold):
    card, _ = read_weights(SHIPPED / f"{name}-{fold}.npz")
    files = card["data"].partition("Trained on")[2]
    assert {scene for scene, recording in RECORDINGS.items() if recording not in files} == {fold}


def test_best_predicts_without_pytorch_and_the_others_say_how_to_install_it():
    program = """
import sys, numpy
class Absent:
    def find_spec(self, name, *rest):
        if name == "torch":
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Absent())
from passlane.perception.forecast.deep.predictor import load_deep
print(load_deep("best").predict(numpy.zeros((2, 8, 2))).shape)
load_deep("social-gan")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.strip() == "(2, 20, 12, 2)"
    assert 'pip install ".[learn]"' in done.stderr.splitlines()[-1]


@needs_torch
@pytest.mark.parametrize("name", DEEP_MODELS)
def test_training_learns_that_these_people_stop(name, tmp_path, monkeypatch):
    from passlane.perception.forecast.deep import examples
    from passlane.perception.forecast.deep.training import train_deep

    monkeypatch.setattr(examples, "BATCH", 16)
    scenes = [walkers(6, seed) for seed in range(12)]
    for scene in scenes:
        scene[:, 8:] = scene[:, 7:8]
    train_deep(name, scenes[:10], scenes[10:11], tmp_path / "own.npz", steps=100)
    guess = load_deep(None, tmp_path / "own.npz").predict(scenes[11][:, :8], 1)
    assert displacement_errors(guess, scenes[11][:, 8:])[1].mean() < 2  # walking on would miss by 6 m


@needs_torch
def test_a_seed_fixes_the_weights(tmp_path):
    from passlane.perception.forecast.deep.training import train_deep

    def trained(seed):
        train_deep("best", [walkers(5)], [], tmp_path / "own.npz", steps=3, seed=seed)
        return read_weights(tmp_path / "own.npz")[1]["futures"]

    assert np.array_equal(trained(1), trained(1))
    assert not np.array_equal(trained(1), trained(2))


@needs_torch
def test_a_version_1_file_still_predicts():
    walker = walkers(1)
    predictor = load_deep(None, Path(__file__).parent / "samples" / "predictor-v1.npz")
    assert displacement_errors(predictor.predict(walker[:, :8], 1), walker[:, 8:])[1] < 1.0


def test_bad_weights_are_refused_with_the_cause(tmp_path):
    card, weights = read_weights(SHIPPED / "best-eth.npz")
    path = tmp_path / "bad.npz"
    for changes, arrays, cause in [
        ({"version": 2}, {}, "version 2"),
        ({"model": "graph"}, {}, "weights of 'graph'"),
        ({}, {"own": np.zeros(3)}, "'own' does not fit"),
        ({}, {"own": weights["own"] * np.nan}, "not finite"),
    ]:
        write_weights(path, card | changes, weights | arrays)
        with pytest.raises(InputError, match=f"bad.npz.*{cause}"):
            load_deep("best", path)
    np.savez(path, card=json.dumps(card), own=np.array([print], object))
    with pytest.raises(InputError, match="allow_pickle"):
        load_deep("best", path)
    with pytest.raises(InputError, match="did you mean 'hotel'"):
        load_deep("best", "hotl")
