"""Widths and regularisation, chosen to maximise the marginal likelihood of the decisions.

The evidence charges for flexibility, so no rows are spent on validation and a useless feature fades out.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from passlane.decision.rbf.network import Floats, activations
from passlane.decision.rbf.output import Posterior, fit_output

_BIAS_SPREAD = 10.0
# Weak log-normal priors, which matter only when there are few rows. At their medians, the linear term and
# each hidden unit move the log-odds by about this much.
_TYPICAL_EFFECT = 2.0
_LOG_SPREAD_SD = 1.0
# Each unit of sharpness costs this many nats, so a feature must earn its bends.
_SHARPNESS_COST = 2.0


@dataclass(frozen=True)
class Decisions:
    """Standardised points, labels as 0 or 1, and how much of an independent observation a row is worth."""

    points: Floats
    chosen: Floats
    row_weight: float


@dataclass(frozen=True)
class Layer:
    """The hidden layer, and the prior standard deviations of the output's coefficients."""

    centres: Floats
    sharpness: Floats
    slope_spread: Floats
    weight_spread: float

    def design(self, points: Floats) -> Floats:
        """Columns for the bias, the slopes and the weights, in that order."""
        first_hidden = 1 + points.shape[1]
        design = np.empty((len(points), first_hidden + len(self.centres)))
        design[:, 0] = 1
        design[:, 1:first_hidden] = points
        for first in range(0, len(points), 1024):
            rows = slice(first, first + 1024)
            design[rows, first_hidden:] = activations(points[rows], self.centres, self.sharpness)
        return design

    def precision(self) -> Floats:
        hidden = np.full(len(self.centres), self.weight_spread)
        return np.concatenate([[_BIAS_SPREAD], self.slope_spread, hidden]) ** -2.0

    def fit(self, decisions: Decisions, start: Floats | None = None) -> Posterior:
        design = self.design(decisions.points)
        return fit_output(design, decisions.chosen, self.precision(), start, decisions.row_weight)


@dataclass(frozen=True)
class Candidate:
    """A layer with its fitted output. `score` is the log evidence plus the log prior of its settings."""

    layer: Layer
    posterior: Posterior
    score: float


def linear_layer(features: int) -> Layer:
    """No hidden units, and typical spreads: plain logistic regression."""
    slope_spread = np.full(features, _TYPICAL_EFFECT / np.sqrt(features))
    return Layer(np.empty((0, features)), np.zeros(features), slope_spread, _TYPICAL_EFFECT)


def assess(layer: Layer, decisions: Decisions, start: Floats | None = None) -> Candidate:
    posterior = layer.fit(decisions, start)
    return Candidate(layer, posterior, posterior.log_evidence + _log_prior(layer)[0])


def tune(first: Candidate, decisions: Decisions, trials: int) -> Candidate:
    """The best settings that about `trials` steps of L-BFGS find. The centres stay where they are."""
    best = first
    count = len(first.layer.sharpness)

    def objective(logs: Floats) -> tuple[float, Floats]:
        nonlocal best
        values = np.exp(logs)
        layer = replace(
            first.layer, sharpness=values[:count], slope_spread=values[count:-1], weight_spread=values[-1]
        )
        design = layer.design(decisions.points)
        start = best.posterior.coefficients
        posterior = fit_output(design, decisions.chosen, layer.precision(), start, decisions.row_weight)
        log_prior, prior_gradient = _log_prior(layer)
        score = posterior.log_evidence + log_prior
        if score > best.score:
            best = Candidate(layer, posterior, score)
        gradient = evidence_gradient(layer, design, posterior, decisions) + prior_gradient
        return -score / size, -gradient / size

    # L-BFGS-B's first step is as long as the gradient, which grows with the number of rows.
    size = 1 + decisions.row_weight * len(decisions.chosen) / 20
    logs = np.log(np.r_[first.layer.sharpness, first.layer.slope_spread, first.layer.weight_spread])
    bounds = [(-7.0, 3.0)] * count + [(-5.0, 5.0)] * count + [(-5.0, 6.0)]
    options = {"maxfun": trials, "maxls": 4, "ftol": 1e-5, "gtol": 0.1 / size}
    minimize(objective, logs, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return best


def evidence_gradient(layer: Layer, design: Floats, posterior: Posterior, decisions: Decisions) -> Floats:
    """With respect to the logs of the sharpnesses, the slopes' spreads and the weights' spread."""
    points, probability, coefficients = decisions.points, posterior.probability, posterior.coefficients
    hidden = slice(1 + points.shape[1], None)
    residual = decisions.row_weight * (decisions.chosen - probability)
    curvature = decisions.row_weight * probability * (1 - probability)
    leverage = design @ posterior.covariance
    # The settings move the fitted log-odds, and so the curvature in the evidence's determinant.
    pull = (probability - 0.5) * curvature * np.einsum("ij,ij->i", leverage, design)
    shift = pull @ leverage

    uncertainty = coefficients**2 + np.diag(posterior.covariance) + 2 * shift * coefficients
    by_spread = layer.precision() * uncertainty - 1

    by_row = np.column_stack([residual + pull - curvature * (design @ shift), residual])
    by_exponent = by_row @ np.stack([coefficients[hidden], shift[hidden]])
    by_exponent -= curvature[:, None] * leverage[:, hidden]
    by_exponent *= design[:, hidden]
    squared_offsets = (
        by_exponent.sum(axis=1) @ points**2
        - 2 * ((by_exponent @ layer.centres) * points).sum(axis=0)
        + by_exponent.sum(axis=0) @ layer.centres**2
    )
    return np.r_[-squared_offsets * layer.sharpness**2, by_spread[1 : hidden.start], by_spread[hidden].sum()]


def _log_prior(layer: Layer) -> tuple[float, Floats]:
    """The log prior of the settings, and its gradient with respect to their logs."""
    cost = _SHARPNESS_COST * layer.sharpness
    # The slopes' spreads are drawn towards each other, so many useless features all shrink together.
    slopes = np.log(layer.slope_spread * np.sqrt(len(cost)) / _TYPICAL_EFFECT)
    slope_pull = (slopes - slopes.sum() / (len(slopes) + 1)) / _LOG_SPREAD_SD**2
    weight = np.log(layer.weight_spread / _TYPICAL_EFFECT)
    weight_pull = weight / _LOG_SPREAD_SD**2
    log_prior = -cost.sum() - 0.5 * (slope_pull @ slopes + weight_pull * weight)
    return float(log_prior), -np.r_[cost, slope_pull, weight_pull]
