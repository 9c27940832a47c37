"""The search for a hidden layer: try a few starts, then alternate between its widths and its centres."""

from dataclasses import replace

import numpy as np

from passlane.decision.rbf.centres import place_centres
from passlane.decision.rbf.evidence import Candidate, Decisions, Layer, assess, linear_layer, tune
from passlane.decision.rbf.network import Floats

# Starting widths, as the data's radius in widths: one broad bend, and several.
_RADII = (1.2, 3.5)
_TRIALS = (8, 12)
# With this few rows the best start is hard to tell in advance, and tuning them all is cheap.
_FEW_ROWS = 1000


def search_layer(decisions: Decisions, centre_count: int, random: np.random.Generator) -> Candidate:
    points = decisions.points
    linear = linear_layer(points.shape[1])
    # Each class gets half of the centres, however rare it is.
    balance = np.abs(decisions.chosen - decisions.chosen.mean())
    starts = []
    for relevance in _relevance_guesses(decisions):
        direction = relevance / np.linalg.norm(relevance)
        centres = place_centres(points, direction, centre_count, balance, random)
        starts += [
            assess(replace(linear, centres=centres, sharpness=r * direction), decisions) for r in _RADII
        ]
    if len(points) > _FEW_ROWS:
        starts = [max(starts, key=_score)]
    best = max((tune(start, decisions, _TRIALS[0]) for start in starts), key=_score)
    moved = assess(recentred(best, decisions, centre_count, random), decisions)
    return max(best, tune(moved, decisions, _TRIALS[1]), key=_score)


def recentred(candidate: Candidate, decisions: Decisions, count: int, random: np.random.Generator) -> Layer:
    """The layer with new centres, placed by its widths and gathered near its decision boundary."""
    layer, probability = candidate.layer, candidate.posterior.probability
    doubt = np.sqrt(probability * (1 - probability)) + 0.05
    return replace(layer, centres=place_centres(decisions.points, layer.sharpness, count, doubt, random))


def _score(candidate: Candidate) -> float:
    return candidate.score


def _relevance_guesses(decisions: Decisions) -> list[Floats]:
    """All features alike, then only those with a significant square or product, then a slope as well.

    Among many useless features, equal widths blur a pattern like XOR until the evidence has no slope.
    """
    points = decisions.points
    alike = np.ones(points.shape[1])
    linear = linear_layer(len(alike)).fit(decisions)
    residual = decisions.chosen - linear.probability
    signal = ((points.T * residual) @ points) ** 2
    noise = (points.T * residual) ** 2 @ points**2
    chi_squared = decisions.row_weight * signal / (noise + 1e-12)
    # The largest of these statistics stays near 4 log(features) by chance alone.
    bent = chi_squared.max(axis=1) > 4 * np.log(len(alike)) + 4
    slope_chi_squared = (linear.coefficients**2 / np.diag(linear.covariance))[1:]
    sloped = slope_chi_squared > 2 * np.log(len(alike)) + 2
    subsets = np.unique([alike > 0, bent, bent | sloped], axis=0)
    return [np.where(subset, 1.0, 0.05) for subset in subsets if subset.any()]
