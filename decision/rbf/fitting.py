"""From labelled rows to a network: scale them, search a sample for the hidden layer, then fit every row."""

from dataclasses import replace

import numpy as np

from passlane.decision.rbf.calibration import calibrated
from passlane.decision.rbf.evidence import Candidate, Decisions, assess
from passlane.decision.rbf.network import MAX_VALUE, Floats, Network
from passlane.decision.rbf.regions import extent, find_regions
from passlane.decision.rbf.search import recentred, search_layer

# Widths are few, and a sample of this size settles them.
_SEARCH_ROWS = 2000
_SEARCH_CENTRES = 48


def fit_network(
    rows: Floats, chosen: Floats, max_centres: int, seed: int, row_weight: float = 1.0
) -> Network:
    """`chosen` holds both 0s and 1s. `row_weight` is below 1 where rows repeat each other's information."""
    random = np.random.default_rng(seed)
    low, high, mean, scale = _scaling(rows)
    points = (np.clip(rows, low, high) - mean) / scale
    decisions = Decisions(points, chosen, row_weight)
    sample = _sample(decisions, random)
    found = search_layer(sample, min(max_centres, _SEARCH_CENTRES), random)
    if sample is not decisions:
        found = _fit_all(found, sample, decisions, max_centres, random)
    bias, slopes, weights = np.split(calibrated(found, decisions), [1, 1 + rows.shape[1]])
    return Network(
        low=low,
        high=high,
        mean=mean,
        scale=scale,
        centres=found.layer.centres,
        sharpness=found.layer.sharpness,
        weights=weights,
        slopes=slopes,
        bias=bias[0],
        **find_regions(rows, points, random),
    )


def _scaling(rows: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Clipping bounds, then the mean and standard deviation within them.

    Clipping keeps a wild value from setting the scale, and a feature that hardly varied from swamping
    the output when it later does. A constant feature is clipped to its value, and so has no effect.
    """
    low, high = extent(rows, 0.01)
    seldom_varies = low == high
    low = np.where(seldom_varies, rows.min(axis=0), low)
    high = np.where(seldom_varies, rows.max(axis=0), high)
    constant = high - low <= np.maximum(1e-12 * np.abs(high), 1e10 / MAX_VALUE)
    reach = (high - low) / 2
    low, high = np.where(constant, high, low - reach), np.where(constant, high, high + reach)
    clipped = np.clip(rows, low, high)
    return (
        low,
        high,
        np.where(constant, high, clipped.mean(axis=0)),
        np.where(constant, 1, clipped.std(axis=0)),
    )


def _sample(decisions: Decisions, random: np.random.Generator) -> Decisions:
    """Rows for the search, as balanced as can be. Sampling by class shifts nothing but the bias."""
    total = len(decisions.chosen)
    if total <= _SEARCH_ROWS:
        return decisions
    rare, common = sorted((np.flatnonzero(decisions.chosen == label) for label in (0, 1)), key=len)
    rare = random.permutation(rare)[: _SEARCH_ROWS // 2]
    picked = np.r_[rare, random.permutation(common)[: _SEARCH_ROWS - len(rare)]]
    # Thinned rows repeat each other less. The rare class is thinned least.
    thinning = min(decisions.chosen.sum(), total - decisions.chosen.sum()) / len(rare)
    return Decisions(
        decisions.points[picked], decisions.chosen[picked], min(1, decisions.row_weight * thinning)
    )


def _fit_all(
    found: Candidate, sample: Decisions, decisions: Decisions, max_centres: int, random: np.random.Generator
) -> Candidate:
    """More rows support more centres. The sample's solution starts Newton's method close to the answer."""
    count = min(max_centres, int(np.sqrt(len(decisions.chosen))))
    layer = found.layer
    if count > len(layer.centres):
        # The sample cannot see fine detail, so it underrates how large the weights need to be.
        layer = replace(recentred(found, sample, count, random), weight_spread=2 * layer.weight_spread)
    start = layer.fit(sample).coefficients
    start[0] += _prior_log_odds(decisions) - _prior_log_odds(sample)
    return assess(layer, decisions, start)


def _prior_log_odds(decisions: Decisions) -> float:
    share = decisions.chosen.mean()
    return float(np.log(share / (1 - share)))
