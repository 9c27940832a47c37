import json
import math
import os
from pathlib import Path

import numba
import numpy as np
import pytest

from passlane import InputError
from passlane.perception import Street, load_predictor
from passlane.perception.forecast.shallow.models import MODELS
from passlane.perception.forecast.switching import FIRST_MODES, update_modes
from passlane.perception.forecast.windows import displacement_errors, read_windows

SAMPLES = Path(__file__).parent / "samples"


def line(start, velocity, steps=20):
    return np.asarray(start, float) + 0.4 * np.arange(steps)[:, None] * velocity


def rows_of(*tracks):
    return [
        (10 * step, person, round(x, 4), round(y, 4))
        for person, track in enumerate(tracks, 1)
        for step, (x, y) in enumerate(track)
    ]


def write(path, rows, separator="\t"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


PAIR = rows_of(line([0.25, 0], [1.25, 0], 22), line([5, 9.5], [0, -1], 20))


@numba.njit
def chance_of_crossing(along, towards, noise, kerb=0.5, car=3.0):
    walk, stand, cross = FIRST_MODES
    chances = np.empty(len(along))
    for tick in range(len(along)):
        walk, stand, cross = update_modes(
            walk, stand, cross, along[tick], towards[tick], kerb, car, noise, 0.1
        )
        chances[tick] = cross
    return chances


@pytest.mark.parametrize("along", [0.0, 1.4])
def test_a_step_towards_the_road_shows_at_once_and_noise_does_not(along):
    chances = chance_of_crossing(np.full(21, along), np.r_[np.zeros(20), 0.5], 0.0)
    assert chances[:20].max() < 0.05 and chances[20] > 0.95
    noise = np.random.default_rng(0).normal(0, 0.3, (2, 3000))
    assert chance_of_crossing(along + noise[0], noise[1], 0.3).max() < 0.5
    assert chance_of_crossing(np.full(9, along), np.full(9, -1.4), 0.0).max() < 0.05


def test_people_step_out_near_the_kerb_and_seldom_just_ahead_of_a_car():
    def crossers(kerb, car):
        street = Street([kerb], [[0, 1]], [car])
        paths = load_predictor("switching").predict(np.zeros((1, 8, 2)), 2000, street)[0]
        return paths[:, -1, 1].mean()

    assert crossers(0.3, math.inf) > 1.5 * max(crossers(8.0, math.inf), crossers(0.3, 2.5)) > 0


@pytest.mark.parametrize("name", MODELS)
def test_walkers_walk_on_and_bystanders_stay(name):
    scene = np.array([line([3, 4], [1.0, -0.8]), line([40, 0], [0, 0])])
    predictor = load_predictor(name)
    guess, samples = predictor.predict(scene[:, :8], samples=1), predictor.predict(scene[:, :8])
    assert (guess.shape, samples.shape) == ((2, 1, 12, 2), (2, 20, 12, 2))
    assert (displacement_errors(guess, scene[:, 8:])[0] < [0.35, 1e-6]).all()
    assert 0.3 < samples[0, :, -1].std(axis=0).min() < 3
    assert predictor.predict(np.empty((0, 8, 2)), 3).shape == (0, 3, 12, 2)


@pytest.mark.parametrize("name", MODELS)
def test_forecasts_do_not_depend_on_the_axes_or_the_order_of_people(name):
    history = np.random.default_rng(1).normal(0.2, 0.3, (6, 8, 2)).cumsum(axis=1)
    turn, predict = np.array([[0.6, 0.8], [-0.8, 0.6]]), load_predictor(name, "eth").predict
    assert predict(history[::-1] @ turn + 100)[::-1] == pytest.approx(predict(history) @ turn + 100, abs=1e-5)


def test_social_force_makes_room_for_somebody_oncoming():
    history = np.array([line([-6, 0.05], [1.2, 0], 8), line([6, -0.05], [-1.2, 0], 8)])
    one, other = load_predictor("Social_Force").predict(history, 1)[:, 0]
    assert one[-1, 1] - other[-1, 1] > 0.25


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: load_predictor("kalmann"), "did you mean 'kalman'"),
        (lambda: load_predictor("kalman", "zara3"), "unknown fold"),
        (lambda: load_predictor("missing.npz"), "cannot read"),
        (lambda: load_predictor(__file__), "not a usable"),
        (lambda: load_predictor("cv").predict(np.zeros((8, 2))), r"shape \[people, 8, 2\], not \[8, 2\]"),
        (lambda: load_predictor("cv").predict(np.full((1, 8, 2), np.nan)), r"history\[0, 0, 0\] is nan"),
        (lambda: load_predictor("cv").predict(np.zeros((1, 8, 2)), 0), "samples must be"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_ade_and_fde_are_each_the_least_for_each_person():
    forecasts = np.zeros((1, 2, 12, 2))
    forecasts[0, 0, -1, 0], forecasts[0, 1, :, 1] = 6.0, 1.0
    assert np.ravel(displacement_errors(forecasts, np.zeros((1, 12, 2)))).tolist() == [0.5, 1.0]


def test_every_window_counts_and_none_spans_a_gap(tmp_path):
    assert [len(scene) for scene in read_windows(write(tmp_path / "a.txt", PAIR))] == [2, 1, 1]
    assert [len(scene) for scene in read_windows(write(tmp_path / "a.txt", PAIR[:5] + PAIR[6:]))] == [1]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\t", "  "),
        lambda text: text.replace("\t", ", "),
        lambda text: "\ufeffWalkers, 2024\r\n\r\n" + text.replace("\t", ";").replace(".", ",") + ";;;\n",
        lambda text: "Frame,ID,X,Y\n" + text.replace("\t", ","),
        lambda text: "# frame id x y\n" + "".join(reversed(text.splitlines(keepends=True))),
    ],
)
def test_files_as_people_save_them_score_alike(saved, cli, tmp_path):
    (tmp_path / "b.txt").write_text(saved(write(tmp_path / "a.txt", PAIR).read_text()), "utf-8")
    clean, other = json.loads(cli("forecast", "a.txt", "b.txt", "--model", "kalman", "--json").stdout)[
        "data"
    ].values()
    assert other == pytest.approx(clean) and clean["windows"] == 4


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*PAIR[:2], (20, 1, "nan", 0)], "line 3: 'nan' is not"),
        ([*PAIR[:2], (20, 1, 0)], "line 3: 3 columns"),
        ([*PAIR, (0, 1, 7, 7)], "line 43: line 1 puts the same person"),
        ([(frame // 10, person, x / 12, y / 12) for frame, person, x, y in PAIR], "--fps"),
        ([("#DIV/0!", 1, 0, 0), *PAIR], "line 1: '#DIV/0!' is not"),
        (PAIR[:10], "no pedestrian is tracked for 20 steps"),
        ([(frame, person, 100 * x, 100 * y) for frame, person, x, y in PAIR], "must be in metres"),
    ],
)
def test_bad_files_are_refused_with_the_cause(rows, message, cli, tmp_path):
    done = cli("forecast", write(tmp_path / "a.txt", rows), "--model", "cv")
    assert done.returncode == 2 and "a.txt" in done.stderr and message in done.stderr


def test_a_trace_is_resampled_and_only_its_pedestrians_count(cli, tmp_path):
    # Constant velocity misses a steady acceleration a by a t (t + 0.4) / 2.
    rows = [(t, name, name, 0.05 * t * t, 0) for t in np.arange(81) / 10 for name in ("pedestrian", "car")]
    write(tmp_path / "trace.csv", [("time", "name", "kind", "x", "y"), *rows], ",")
    scores = json.loads(cli("forecast", "trace.csv", "--predictor", "cv", "--json").stdout)
    assert (scores["windows"], scores["single_fde"]) == (2, pytest.approx(0.05 * 4.8 * 5.2))


def test_training_learns_to_smooth_noise_and_never_reads_the_test_folder(cli, tmp_path):
    random = np.random.default_rng(0)
    for part in "train", "val":
        tracks = [
            line([9 * n, 0], random.normal(size=2), 30) + random.normal(0, 0.1, (30, 2)) for n in range(20)
        ]
        write(tmp_path / "data" / part / "a.txt", rows_of(*tracks))
    write(tmp_path / "data/test/a.txt", [("unreadable",)])
    done = cli("forecast", "train", "data", "--model", "kalman", "--json", "--plot", "a.png")
    mine, straight = map(json.loads, done.stdout.splitlines())
    assert mine["single_ade"] < 0.4 * straight["single_ade"]
    assert load_predictor(tmp_path / "kalman.npz").name == "kalman"
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "exists" in cli("forecast", "train", "data", "--model", "kalman").stderr


def test_a_version_1_file_still_predicts():
    walker = line([0, 0], [1, 0])[None]
    guess = load_predictor(SAMPLES / "shallow-predictor-v1.npz").predict(walker[:, :8], 1)
    assert displacement_errors(guess, walker[:, 8:])[0] < 0.35


def test_constant_velocity_gives_its_published_figures_on_eth_ucy(cli):
    data = Path(os.environ.get("PASSLANE_DATA", "no data")) / "eth_ucy"
    if not data.is_dir():
        pytest.skip("PASSLANE_DATA does not hold eth_ucy")
    scores = json.loads(cli("forecast", data, "--model", "cv", "--samples", 1, "--json").stdout)
    assert [scene["windows"] for scene in scores["data"].values()] == [364, 1197, 24334, 2356, 5910]
    assert (scores["ade"], scores["fde"]) == pytest.approx((0.534, 1.148), abs=5e-4)
