import subprocess
import sys
from dataclasses import replace

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.datasets import make_circles, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from passlane.decision import RBFClassifier
from passlane.decision.rbf import output
from passlane.decision.rbf.evidence import Decisions, Layer, evidence_gradient
from passlane.decision.rbf.grouping import held_out_folds
from passlane.decision.rbf.network import MAX_SIZE, Network, evaluate

seeded = settings(derandomize=True, deadline=None, max_examples=25, database=None)
seeds = st.integers(0, 2**32 - 1)


@numba.njit
def in_kernel(packed, features):
    return evaluate(packed, features)


def one_bump(**changes):
    """A unit at x = (12, 0), 2 wide in the first feature and blind to the second."""
    arrays = {
        "low": [0, -1],
        "high": [20, 1],
        "mean": [10, 0],
        "scale": [2, 1],
        "centres": [[1, 0]],
        "sharpness": [1, 0],
        "weights": [3],
        "slopes": [0, 2],
        "bias": -1,
        "region_low": [[5, -1], [40, -1]],
        "region_high": [[15, 1], [41, 1]],
        "margin": [2, 1],
    }
    return Network(**arrays | changes)


def gap_decisions(count, seed, needs=10.0):
    """Speed, oncoming gap and a useless feature; the decisions; and their true probabilities."""
    random = np.random.default_rng(seed)
    X = random.uniform([10, 2, 0], [30, 22, 1000], (count, 3))
    chance = expit(0.7 * (X[:, 1] - needs - 0.03 * (X[:, 0] - 20) ** 2))
    return X, random.random(count) < chance, chance


def xor(count, seed):
    X = np.random.default_rng(seed).uniform(-1, 1, (count, 2))
    return X, X[:, 0] * X[:, 1] > 0


def rings(count, seed):
    return make_circles(count, noise=0.08, factor=0.5, random_state=seed)


def moons(count, seed):
    return make_moons(count, noise=0.15, random_state=seed)


def chance_of(model, X):
    return model.predict_proba(X)[:, 1]


@pytest.fixture(scope="module")
def population():
    return RBFClassifier().fit(*gap_decisions(3000, 0)[:2])


@parametrize_with_checks([RBFClassifier()])
def test_follows_scikit_learn(estimator, check):
    check(estimator)


def test_driving_imports_no_scikit_learn():
    code = "import sys, passlane.decision.rbf.network; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("shape", [xor, rings, moons])
@pytest.mark.parametrize("useless", [0, 12])
def test_learns_curved_boundaries_in_any_units(shape, useless):
    X, y = shape(2200, 0)
    X = np.column_stack([X * [1e-4, 1e5] + [3, -1e7], np.random.default_rng(1).normal(size=(2200, useless))])
    assert RBFClassifier().fit(X[:1200], y[:1200]).score(X[1200:], y[1200:]) > 0.96


def test_matches_logistic_regression_where_that_is_the_truth():
    random = np.random.default_rng(0)
    X = random.normal(size=(5200, 4))
    y = random.random(5200) < expit(X @ [1.5, -1, 0.5, 0])
    ours, theirs = (
        log_loss(y[200:], chance_of(model.fit(X[:200], y[:200]), X[200:]))
        for model in (RBFClassifier(), LogisticRegression())
    )
    assert ours < theirs + 0.01


def test_probabilities_are_near_the_true_ones(population):
    X, _, truth = gap_decisions(2000, 1)
    assert np.abs(chance_of(population, X) - truth).mean() < 0.025


def test_rare_positives_are_found_at_their_observed_rate():
    random = np.random.default_rng(0)
    X = random.normal(size=(40_000, 5))
    truth = expit(-1 - 3 * ((X[:, 0] - 2) ** 2 + X[:, 1] ** 2))
    y = random.random(len(X)) < truth
    assert y.mean() < 0.015
    predicted = chance_of(RBFClassifier().fit(X[:20_000], y[:20_000]), X[20_000:])
    assert roc_auc_score(y[20_000:], predicted) > roc_auc_score(y[20_000:], truth[20_000:]) - 0.01
    assert predicted.mean() == pytest.approx(y[:20_000].mean(), rel=0.1)


def test_a_wild_row_spoils_neither_the_fit_nor_the_familiar_region():
    X, y = xor(3000, 0)
    X[0] = 1e9
    model = RBFClassifier().fit(X, y)
    assert model.score(*xor(1000, 1)) > 0.97
    assert model.familiarity([[1e3, 1e3]]) < 1


def test_three_classes_with_names():
    X = np.random.default_rng(0).uniform(-1, 1, (900, 2))
    y = np.array(["inner", "middle", "outer"])[np.digitize(np.hypot(*X.T), [0.5, 0.9])]
    model = RBFClassifier().fit(X, y)
    probes = [[0, 0], [0.7, 0], [0.9, 0.9]]
    assert model.predict(probes).tolist() == ["inner", "middle", "outer"]
    adapted = model.adapt([[0.52, 0]] * 10, ["inner"] * 10)
    assert adapted.predict_proba([[0.52, 0]])[0, 0] > model.predict_proba([[0.52, 0]])[0, 0]
    assert not hasattr(model, "network_")


def test_fits_repeat_exactly(population):
    again = RBFClassifier().fit(*gap_decisions(3000, 0)[:2])
    assert np.array_equal(again.network_.packed(), population.network_.packed())


@seeded
@given(seeds, st.integers(2, 30), st.integers(1, 4), st.integers(1, 5), st.sampled_from([1e-12, 1, 1e12]))
def test_any_small_table_gives_a_model_that_knows_its_rows(seed, rows, columns, levels, unit):
    random = np.random.default_rng(seed)
    X, y = unit * random.integers(levels, size=(rows, columns)), np.arange(rows) == 0
    model = RBFClassifier().fit(X, y, groups=random.integers(3, size=rows))
    assert ((chance_of(model, X) > 0) & (chance_of(model, X) < 1)).all()
    assert (model.familiarity(X) >= 1).all()


def test_groups_stop_it_memorising_episodes():
    random = np.random.default_rng(0)
    episodes, outcomes = random.normal(size=(60, 3)), random.random(60) < 0.5
    groups = np.repeat(np.arange(60), 15)
    X, y = episodes[groups] + random.normal(0, 0.01, (900, 3)), outcomes[groups]
    unseen = random.normal(size=(1000, 3))
    # The labels are coin tosses, so the truth is one half everywhere.
    assert np.abs(chance_of(RBFClassifier().fit(X, y), unseen) - 0.5).mean() > 0.3
    assert np.abs(chance_of(RBFClassifier().fit(X, y, groups), unseen) - 0.5).mean() < 0.15


@seeded
@given(seeds, st.integers(1, 9))
def test_no_group_is_split_between_training_and_validation(seed, count):
    random = np.random.default_rng(seed)
    groups, chosen = random.integers(count, size=200), 1.0 * (random.random(200) < 0.5)
    folds = held_out_folds(chosen, groups, random)
    assert len(folds) == (0 if count == 1 else min(count, 3))
    assert all(set(groups[out]).isdisjoint(groups[~out]) for out in folds)


def test_the_evidence_gradient_matches_finite_differences(monkeypatch):
    monkeypatch.setattr(output, "_TOLERANCE", 1e-13)
    X, y = moons(80, 0)
    decisions = Decisions(X, 1.0 * y, 0.7)

    def layer_at(logs):
        return Layer(X[:6], np.exp(logs[:2]), np.exp(logs[2:4]), np.exp(logs[4]))

    def evidence(logs):
        return layer_at(logs).fit(decisions).log_evidence

    logs = np.array([0.3, -0.2, 0.1, 0.5, 0.8])
    layer = layer_at(logs)
    expected = [(evidence(logs + step) - evidence(logs - step)) / 2e-3 for step in 1e-3 * np.eye(5)]
    gradient = evidence_gradient(layer, layer.design(X), layer.fit(decisions), decisions)
    assert gradient == pytest.approx(expected, abs=1e-3)


def test_adapting_moves_towards_the_driver_and_leaves_the_original(population):
    X, _, truth = gap_decisions(2000, 1, needs=15)
    before = chance_of(population, X)
    adapted = [population.adapt(*gap_decisions(20, seed, needs=15)[:2]) for seed in range(2, 7)]
    error = np.mean([np.abs(chance_of(model, X) - truth).mean() for model in adapted])
    assert error < np.abs(before - truth).mean() / 2
    assert np.array_equal(chance_of(population, X), before)


@pytest.mark.parametrize("label", [False, True])
def test_adapting_from_one_class_shifts_the_threshold_and_keeps_the_ranking(population, label):
    X, y, _ = gap_decisions(2000, 1)
    borderline = [[speed, 10.5, 500] for speed in (16, 18, 20, 22, 24)]
    after = chance_of(population.adapt(borderline, [label] * 5), X)
    assert (after.mean() - chance_of(population, X).mean()) * (1 if label else -1) > 0.05
    assert roc_auc_score(y, after) > roc_auc_score(y, chance_of(population, X)) - 0.02


def test_adapting_makes_the_drivers_situations_familiar(population):
    fast = [[50, 12, 500]]
    assert population.familiarity(fast) < 1 <= population.adapt(fast, [True]).familiarity(fast)


def test_a_saved_network_predicts_and_adapts_as_the_original(population, tmp_path):
    np.savez(tmp_path / "model.npz", **population.network_.arrays())
    with np.load(tmp_path / "model.npz", allow_pickle=False) as arrays:
        loaded = RBFClassifier.from_network(Network(**arrays))
    X, y, _ = gap_decisions(20, 1)
    assert np.array_equal(chance_of(loaded, X), chance_of(population, X))
    assert np.array_equal(chance_of(loaded.adapt(X, y), X), chance_of(population.adapt(X, y), X))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: RBFClassifier().fit([[1], [2]], [1, 1]), "only one class"),
        (lambda model: RBFClassifier().fit([[1], [2]], [0, 1], groups=[0]), "each of 2 rows"),
        (lambda model: RBFClassifier().fit([[1], [1e200]], [0, 1]), "too large"),
        (lambda model: RBFClassifier(max_centres=0).fit([[1], [2]], [0, 1]), "max_centres"),
        (lambda model: model.adapt([[1, 2, 3]], ["yes"]), "'yes', which is not among"),
        (lambda model: model.adapt([[1, 2]], [True]), "expecting 3 features"),
    ],
)
def test_bad_input_is_named(population, call, message):
    with pytest.raises(ValueError, match=message):
        call(population)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"weights": [1, 2]}, "'weights' has 2 centres"),
        ({"bias": [1]}, "'bias' must have 0 dimensions"),
        ({"slopes": [0, np.nan]}, "'slopes' must be finite"),
        ({"weights": [1e300]}, "'weights' must be finite"),
        ({"mean": ["a", "b"]}, "'mean' must hold real numbers"),
        ({"scale": [1, 0]}, "'scale' must be positive"),
        ({"low": [21, 0]}, "low bound above"),
        ({"centres": np.zeros((MAX_SIZE["centres"] + 1, 2))}, "1 to 1024 are allowed"),
    ],
)
def test_a_malformed_network_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        one_bump(**changes)


@pytest.mark.parametrize(
    ("features", "log_odds", "familiarity"),
    [
        ([12, 0], 2, 2),
        ([14, 0.5], 3 * np.exp(-0.5), 2),
        ([17, 0, 99], 3 * np.exp(-3.125) - 1, 1),
        ([12, 4], 4, 0.5),
        ([39, 0], 3 * np.exp(-8) - 1, 4 / 3),
        ([12, np.inf], 4, 0),
        ([np.nan, 0], -np.inf, 0),
    ],
)
def test_the_kernel_gives_values_worked_by_hand(features, log_odds, familiarity):
    result = in_kernel(one_bump().packed(), np.array(features, dtype=float))
    assert result == pytest.approx((expit(log_odds), familiarity))


@seeded
@given(
    st.lists(st.floats(-50, 1500), min_size=3, max_size=3) | seeds.map(lambda s: gap_decisions(1, s)[0][0])
)
def test_the_kernel_agrees_with_the_classifier(population, row):
    expected = chance_of(population, [row])[0], population.familiarity([row])[0]
    assert in_kernel(population.network_.packed(), np.array(row)) == pytest.approx(expected)


def test_every_network_packs_to_one_type(population):
    column_major = replace(population.network_, centres=np.asfortranarray(population.network_.centres))
    assert {numba.typeof(n.packed()) for n in (one_bump(), column_major)} == {numba.float64[:, ::1]}


def test_familiarity_covers_unseen_rows_and_moderate_extrapolation(population):
    assert (population.familiarity(gap_decisions(20_000, 1)[0]) >= 1).all()
    assert (population.familiarity([[33, 12, 500], [20, 25, 500]]) >= 1).all()
    assert (population.familiarity([[45, 12, 500], [20, 40, 500], [20, 12, 2000]]) < 1).all()


def test_the_gap_between_clusters_is_unfamiliar():
    X, y = xor(400, 0)
    X[200:] += 20
    assert (RBFClassifier().fit(X, y).familiarity([[10, 10], [0, 20]]) < 1).all()


@pytest.mark.parametrize("jitter", [0, 1e-6])
def test_a_steady_feature_may_move_by_a_quarter_and_changes_little(jitter):
    X, y, _ = gap_decisions(1500, 0)
    X[:, 2] = 800 + jitter * np.random.default_rng(1).normal(size=1500)
    model = RBFClassifier().fit(X, y)
    assert np.abs(chance_of(model, X * [1, 1, 0.8]) - chance_of(model, X)).mean() <= (0.05 if jitter else 0)
    assert model.familiarity([[20, 12, 620]]) >= 1 > model.familiarity([[20, 12, 580]])
