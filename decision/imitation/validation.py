"""Held-out predictions: whole episodes or drivers are left out, and every learner gets the same splits."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score

from passlane.decision.imitation.decisions import Decisions
from passlane.decision.model import DriverModel
from passlane.decision.rbf.classifier import RBFClassifier
from passlane.simulator.records import Table

FOLDS = 5
MANY = 20_000  # rows, above which one fold is enough to judge by
SVM_ROWS = 5000  # its time grows with their square

# Learns from the masked rows, and gives the probabilities of others.
Learner = Callable[[Decisions, Table, Table], Table]


def folds_of(decisions: Decisions, needs_both: bool = True) -> list[Table]:
    """Masks of rows to hold out. Empty unless each leaves enough to learn from."""
    units = decisions.units()
    sizes, random = np.bincount(units), np.random.default_rng(0)
    order = random.permutation(len(sizes))
    # Dealing in order of the count of positives spreads rare ones over the folds.
    order = order[np.argsort(np.bincount(units, decisions.chosen)[order], kind="stable")]
    folds = [np.isin(units, order[fold::FOLDS]) for fold in range(min(FOLDS, len(sizes)))]
    least = min(np.bincount(decisions.chosen[~out], minlength=2).min() for out in folds)
    if len(folds) < 2 or (needs_both and least < 2):
        return []
    return folds[:1] if len(decisions) > MANY else folds


def describe_split(decisions: Decisions, folds: list[Table]) -> str:
    share = f"{folds[0].mean():.0%} of the rows held out"
    return f"{f'{len(folds)}-fold cross-validation' if folds[1:] else share}, split by {decisions.split_by}"


def held_out(learner: Learner, decisions: Decisions, folds: list[Table]) -> Table:
    """Each row's probability from a learner that did not see it; NaN for rows in no fold."""
    probability = np.full(len(decisions), np.nan)
    for out in folds:
        probability[out] = learner(decisions, ~out, decisions.rows[out])
    return probability


def scores(chosen: Table, probability: Table) -> dict[str, float | None]:
    """Those that need both classes are None without them."""
    both, right = chosen.any() and not chosen.all(), (probability >= 0.5) == chosen
    figures = {
        "auc": roc_auc_score(chosen, probability) if both else None,
        "accuracy": right.mean(),
        "balanced_accuracy": (right[chosen].mean() + right[~chosen].mean()) / 2 if both else None,
        "log_loss": log_loss(chosen, probability, labels=[False, True]),
        "brier": brier_score_loss(chosen.astype(int), probability, pos_label=1),
    }
    return {name: None if value is None else round(float(value), 4) for name, value in figures.items()}


def fit_rbf(decisions: Decisions, mask: Table, base: DriverModel | None) -> RBFClassifier:
    rows, chosen = decisions.rows[mask], decisions.chosen[mask].astype(int)
    if base:
        return RBFClassifier.from_network(base.network).adapt(rows, chosen)
    return RBFClassifier().fit(rows, chosen, None if decisions.groups is None else decisions.units()[mask])


def rbf(base: DriverModel | None) -> Learner:
    return lambda decisions, mask, rows: fit_rbf(decisions, mask, base).predict_proba(rows)[:, 1]


def peers() -> dict[str, Learner]:
    """scikit-learn's, with its default settings."""
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    def learn(kind: str, decisions: Decisions, mask: Table, rows: Table) -> Table:
        used = np.random.default_rng(0).permutation(np.flatnonzero(mask))
        if kind == "logistic regression":
            estimator = LogisticRegression(max_iter=1000)
        elif kind == "SVM":
            by_class = used[np.argsort(decisions.chosen[used], kind="stable")]
            spread = by_class[np.linspace(0, len(used) - 1, min(len(used), SVM_ROWS)).astype(int)]
            used = used[np.isin(used, np.r_[spread, by_class[:2], by_class[-2:]])]
            folds = min(3, np.bincount(decisions.chosen[used]).min())
            estimator = CalibratedClassifierCV(SVC(), cv=folds, ensemble=False)
        else:
            boosting = HistGradientBoostingClassifier if len(used) > 10_000 else GradientBoostingClassifier
            estimator = boosting(random_state=0)
        fitted = make_pipeline(StandardScaler(), estimator).fit(decisions.rows[used], decisions.chosen[used])
        return fitted.predict_proba(rows)[:, 1]

    return {kind: partial(learn, kind) for kind in ("logistic regression", "SVM", "gradient boosting")}
