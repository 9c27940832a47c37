"""The output layer: logistic regression under a Gaussian prior, with Laplace's estimate of the evidence."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from passlane.decision.rbf.network import Floats

_MAX_STEPS = 60
_MAX_HALVINGS = 30
# Newton's method stops once it expects to gain less than this many nats.
_TOLERANCE = 1e-2
_CURVATURE_ROWS = 2500


@dataclass(frozen=True)
class Posterior:
    coefficients: Floats
    covariance: Floats
    log_odds: Floats
    probability: Floats
    log_evidence: float


def log_loss(log_odds: Floats, chosen: Floats) -> float:
    """Summed over the rows, in nats."""
    against = (1 - 2 * chosen) * log_odds
    return float(np.maximum(against, 0).sum() + np.log1p(np.exp(-np.abs(against))).sum())


def fit_output(
    design: Floats,
    chosen: Floats,
    precision: Floats,
    start: Floats | None = None,
    row_weight: float = 1.0,
    offset: Floats | float = 0.0,
) -> Posterior:
    """Coefficients for `offset + design @ coefficients`, under zero-mean priors of this precision."""

    def loss_at(coefficients: Floats, log_odds: Floats) -> float:
        return row_weight * log_loss(log_odds, chosen) + 0.5 * float(precision @ coefficients**2)

    coefficients = np.zeros(len(precision))
    log_odds = offset + np.zeros(len(chosen))
    loss = loss_at(coefficients, log_odds)
    if start is not None and (warm := loss_at(start, warm_odds := offset + design @ start)) < loss:
        coefficients, log_odds, loss = start, warm_odds, warm

    for _ in range(_MAX_STEPS):
        probability = expit(log_odds)
        descent = row_weight * ((chosen - probability) @ design) - precision * coefficients
        factor = cho_factor(_curvature(design, probability, precision, row_weight), check_finite=False)
        step = cho_solve(factor, descent, check_finite=False)
        if descent @ step < 2 * _TOLERANCE:
            break
        change = design @ step
        for _ in range(_MAX_HALVINGS):
            if (trial := loss_at(coefficients + step, log_odds + change)) < loss:
                coefficients, log_odds, loss = coefficients + step, log_odds + change, trial
                break
            step, change = step / 2, change / 2
        else:
            break

    covariance = cho_solve(factor, np.eye(len(precision)), check_finite=False)
    log_evidence = 0.5 * np.log(precision).sum() - np.log(np.diag(factor[0])).sum() - loss
    return Posterior(coefficients, covariance, log_odds, probability, log_evidence)


def _curvature(design: Floats, probability: Floats, precision: Floats, row_weight: float) -> Floats:
    """The loss's Hessian, from a sample of rows if there are many. Exact gradients keep the optimum exact."""
    root = np.sqrt(row_weight * probability * (1 - probability))
    # Rows far from the boundary add nothing, and are often the great majority.
    rows = np.flatnonzero(root > 1e-3)
    root = root[rows]
    wanted = max(_CURVATURE_ROWS, 16 * len(precision))
    if len(rows) > wanted:
        chance = np.minimum(1, root * (wanted / root.sum()))
        picked = np.diff(np.floor(chance.cumsum()), prepend=0) > 0
        rows, root = rows[picked], root[picked] / np.sqrt(chance[picked])
    block = design[rows]
    block *= root[:, None]
    return block.T @ block + np.diag(precision)
