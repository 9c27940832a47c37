"""RBFClassifier with default settings: AUC on real decisions, then time and memory, beside references.

    PASSLANE_DATA=path/to/data python benchmarks/classifier.py

Exits with 1 if a target is missed. The real decisions are merges and lane changes, not overtakes.
"""

import csv
import os
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from passlane.decision import RBFClassifier

Array = NDArray[Any]

SHUFFLES = 10
TUD_FEATURES = ["tta_or_condition", "d_condition", "tta_condition"]
NGSIM_FEATURES = ["u0", "du0", "dx0", "du2", "dx2"]
TEST_ROWS = 20_000
# Accuracies count as equal within about two standard errors of one measured on the test rows.
EQUAL_ACCURACY = 0.005


class Result(NamedTuple):
    name: str
    measured: str
    reference: str
    target: str
    met: bool


def read_columns(path: Path) -> dict[str, Array]:
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows).T, strict=True))


def features(columns: dict[str, Array], names: list[str]) -> Array:
    return np.column_stack([columns[name].astype(float) for name in names])


def from_scratch(model: Any, X: Array, y: Array, unseen: Array) -> Array:
    """Probabilities for `unseen`. With one class to learn from, every model predicts that class."""
    fitted = (model if len(np.unique(y)) == 2 else DummyClassifier()).fit(X, y)
    return fitted.predict_proba(unseen) @ fitted.classes_


def logistic() -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression())


def auc_result(name: str, ours: list[float], reference: str, theirs: list[float], target: float) -> Result:
    measured = f"{np.mean(ours):.3f} ({min(ours):.3f} to {max(ours):.3f})"
    met = bool(np.mean(ours) >= target)
    return Result(name, measured, f"{reference} {np.mean(theirs):.3f}", f">= {target}", met)


def tud_merge_gaps(folder: Path) -> Iterator[Result]:
    """A model for each person. Each shuffle gives one AUC, pooled over everyone's unseen decisions."""
    columns = read_columns(folder / "measures.csv")
    X, y, person = features(columns, TUD_FEATURES), columns["is_gap_accepted"] == "True", columns["subj_id"]
    others = {name: RBFClassifier().fit(X[person != name], y[person != name]) for name in np.unique(person)}

    def pooled(known: int | None) -> tuple[list[float], list[float]]:
        aucs = defaultdict(list)
        for seed in range(SHUFFLES):
            random = np.random.default_rng(seed)
            truth, predicted = [], defaultdict(list)
            for name, population in others.items():
                rows = random.permutation(np.flatnonzero(person == name))
                train, test = np.split(rows, [known or round(0.7 * len(rows))])
                if known:
                    ours = population.adapt(X[train], y[train]).predict_proba(X[test])[:, 1]
                else:
                    ours = from_scratch(RBFClassifier(), X[train], y[train], X[test])
                truth.append(y[test])
                predicted["ours"].append(ours)
                predicted["logistic"].append(from_scratch(logistic(), X[train], y[train], X[test]))
            for model, parts in predicted.items():
                aucs[model].append(roc_auc_score(np.concatenate(truth), np.concatenate(parts)))
        return aucs["ours"], aucs["logistic"]

    for case, known, target in [
        ("70/30", None, 0.9),
        ("adapted from 10", 10, 0.86),
        ("adapted from 20", 20, 0.875),
    ]:
        ours, theirs = pooled(known)
        yield auc_result(f"tud_merge_gaps, {case}: AUC", ours, "logistic", theirs, target)


def ngsim_gap_decisions(folder: Path) -> Iterator[Result]:
    """Trained on one site and tested on the other: the mean of both directions."""
    tables = [read_columns(folder / name) for name in ("i80.csv", "us101.csv")]
    sites = [(features(table, NGSIM_FEATURES), table["merge_after"].astype(float) > 0) for table in tables]

    def across(model: Any) -> list[float]:
        return [roc_auc_score(y, from_scratch(model, *train, X)) for train, (X, y) in (sites, sites[::-1])]

    boosting = across(GradientBoostingClassifier(random_state=0))
    name = "ngsim_gap_decisions, across sites: AUC"
    yield auc_result(name, across(RBFClassifier()), "gradient boosting", boosting, 0.86)


def overtakes(count: int) -> tuple[Array, Array]:
    """A noisy driver who passes when held up and both the oncoming gap and the sight distance suffice."""
    random = np.random.default_rng(0)
    X = random.uniform([10, 0, 8, 4, 0, 2, 100], [30, 12, 60, 18, 60, 40, 800], (count, 7))
    speed, lost, gap, length, waited, oncoming, sight = X.T
    needed = np.sqrt(2 * (gap + length + speed) / 1.5)
    urge = lost / 3 + waited / 30 - 1.5
    reasons = [urge, (oncoming - needed) / 4, (sight - needed * speed) / 100]
    return X, random.random(count) < expit(3 * np.minimum.reduce(reasons))


def clusters(count: int) -> tuple[Array, Array]:
    return make_classification(count, 10, n_informative=6, flip_y=0.05, random_state=0)


def seconds_to_fit(model: Any, X: Array, y: Array) -> float:
    """Processor time, which other programs disturb less than the clock."""
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


def large_fit() -> Iterator[Result]:
    X, y = overtakes(100_000)
    for case, groups in [("", None), (" in 1,000 groups", np.arange(len(y)) // 100)]:
        start = time.perf_counter()
        RBFClassifier().fit(X, y, groups)
        seconds = time.perf_counter() - start
        yield Result(f"100,000 rows{case}: fit", f"{seconds:.2f} s", "", "< 10 s", seconds < 10)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )
    yield Result("100,000 rows: the process's peak", f"{peak:.0f} MB", "", "< 1000 MB", peak < 1000)


def against_svc(generate: Callable[[int], tuple[Array, Array]]) -> Iterator[Result]:
    X, y = generate(20_000 + TEST_ROWS)
    train, test = (X[:-TEST_ROWS], y[:-TEST_ROWS]), (X[-TEST_ROWS:], y[-TEST_ROWS:])
    models = RBFClassifier(), make_pipeline(StandardScaler(), SVC())
    name = f"20,000 rows of {generate.__name__}"
    ours, theirs = (np.median([seconds_to_fit(model, *train) for _ in range(3)]) for model in models)
    measured = f"{ours:.2f} s, {theirs / ours:.1f} times faster"
    yield Result(f"{name}: fit", measured, f"SVC {theirs:.2f} s", ">= 10 times", theirs >= 10 * ours)
    ours, theirs = (model.score(*test) for model in models)
    met = ours >= theirs - EQUAL_ACCURACY
    yield Result(f"{name}: accuracy", f"{ours:.4f}", f"SVC {theirs:.4f}", f">= SVC - {EQUAL_ACCURACY}", met)


def results() -> Iterator[Result]:
    # First, so that the peak of memory is this fit's.
    yield from large_fit()
    yield from against_svc(overtakes)
    yield from against_svc(clusters)
    data = os.environ.get("PASSLANE_DATA")
    for measure in (tud_merge_gaps, ngsim_gap_decisions):
        if data and (folder := Path(data, measure.__name__)).is_dir():
            yield from measure(folder)
        else:
            print(f"{measure.__name__}: skipped, as PASSLANE_DATA does not name a folder that holds it")


def main() -> int:
    line = "{:42}{:28}{:26}{:16}{}".format
    print(line("", "RBFClassifier", "reference", "target", ""))
    missed = False
    with threadpool_limits(1):
        for result in results():
            print(line(*result[:4], "met" if result.met else "MISSED"), flush=True)
            missed |= not result.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
