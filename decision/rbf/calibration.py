"""From the likeliest coefficients, which are too sure of themselves on few rows, to calibrated ones."""

import numpy as np
from scipy.special import softmax

from passlane.decision.rbf.evidence import Candidate, Decisions, assess, linear_layer
from passlane.decision.rbf.network import Floats
from passlane.decision.rbf.output import fit_output

# The hidden layer's evidence is flattered, as its widths were tuned to it. This many nats are taken off.
_TUNING_COST = 3.0
# Laplace's variance is far too large where the classes do not overlap.
_MAX_VARIANCE = 1.0
_VARIANCE_ROWS = 500


def calibrated(fitted: Candidate, decisions: Decisions) -> Floats:
    """Average with a straight boundary by their evidence, then shrink for the uncertainty that remains."""
    points = decisions.points
    straight = assess(linear_layer(points.shape[1]), decisions)
    belief = softmax([fitted.score - _TUNING_COST, straight.score])
    line = straight.posterior.coefficients
    coefficients = belief[0] * fitted.posterior.coefficients
    coefficients[: len(line)] += belief[1] * line
    log_odds = belief @ [fitted.posterior.log_odds, straight.posterior.log_odds]

    # MacKay's approximation to the mean of a logistic over Gaussian log-odds.
    variance = belief @ [_typical_variance(fitted, points), _typical_variance(straight, points)]
    shrink = 1 / np.sqrt(1 + np.pi / 8 * min(variance, _MAX_VARIANCE))
    coefficients *= shrink
    # Shrinking towards even odds would overstate a rare class, so the bias is fitted again.
    ones = np.ones((len(points), 1))
    bias = fit_output(ones, decisions.chosen, np.ones(1), offset=shrink * log_odds)
    coefficients[0] += bias.coefficients[0]
    return coefficients


def _typical_variance(candidate: Candidate, points: Floats) -> float:
    """Of the log-odds, at the rows where it matters: those whose outcome is in doubt."""
    every = slice(None, None, 1 + len(points) // _VARIANCE_ROWS)
    design, probability = candidate.layer.design(points[every]), candidate.posterior.probability[every]
    variances = ((design @ candidate.posterior.covariance) * design).sum(axis=1)
    return float(np.average(variances, weights=probability * (1 - probability) + 1e-12))
