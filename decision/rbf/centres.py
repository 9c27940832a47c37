"""Where the hidden units sit: k-means, with distance measured in each feature's width."""

import numpy as np
from numpy.typing import NDArray

from passlane.decision.rbf.network import Floats

_ROUNDS = 3


def place_centres(
    points: Floats, sharpness: Floats, count: int, interest: Floats, random: np.random.Generator
) -> Floats:
    """Up to `count` distinct centres, denser where the points' `interest` is high."""
    scaled = points * sharpness
    centres = points[_spread_seeds(scaled, count, interest, random)]
    for _ in range(_ROUNDS):
        nearest = nearest_centre(scaled, centres * sharpness)
        mass = np.bincount(nearest, interest)
        sums = np.column_stack([np.bincount(nearest, interest * feature) for feature in points.T])
        centres = sums[mass > 0] / mass[mass > 0, None]
    return centres


def nearest_centre(points: Floats, centres: Floats) -> NDArray[np.intp]:
    return (points @ centres.T - 0.5 * (centres**2).sum(axis=1)).argmax(axis=1)


def _spread_seeds(points: Floats, count: int, interest: Floats, random: np.random.Generator) -> list[int]:
    """k-means++, but it stops when every distinct point is taken, as on a grid of test conditions."""
    norms = (points**2).sum(axis=1)
    squared = np.full(len(points), np.inf)
    chances = interest.cumsum()
    seeds = []
    for draw in random.random(count):
        seed = int(chances.searchsorted(draw * chances[-1]))
        seeds.append(seed)
        squared = np.minimum(squared, np.abs(norms + norms[seed] - 2 * (points @ points[seed])))
        if squared.max() < 1e-10:
            break
        chances = (interest * squared).cumsum()
    return seeds
