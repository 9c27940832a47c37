"""Where a network has seen data: a few boxes around the training rows, and a margin beyond them."""

from dataclasses import replace

import numpy as np

from passlane.decision.rbf.centres import nearest_centre, place_centres
from passlane.decision.rbf.network import MAX_VALUE, Floats, Network

_MAX_REGIONS = 8
_ROWS_PER_REGION = 100
_SAMPLE = 2000
# One stray row in thousands must not make everything up to it familiar.
_STRAYS = 0.001
_MARGIN = 0.25


def find_regions(rows: Floats, points: Floats, random: np.random.Generator) -> dict[str, Floats]:
    """The network's `region_low`, `region_high` and `margin`. `points` are the rows, standardised."""
    count = int(np.clip(len(rows) // _ROWS_PER_REGION, 1, _MAX_REGIONS))
    sample = points[random.permutation(len(points))[:_SAMPLE]]
    centres = place_centres(sample, np.ones(points.shape[1]), count, np.ones(len(sample)), random)
    region = nearest_centre(points, centres)
    low, high = extent(rows, _STRAYS)
    boxes = np.clip([extent(rows[region == index], 0) for index in np.unique(region)], low, high)
    # A few rows understate the range, so they get a wider margin.
    share = np.clip(4 / np.sqrt(len(rows)), _MARGIN, 1)
    # A feature that hardly varied has no useful range, so its size stands in; if always zero, one unit does.
    margin = np.maximum(share * (high - low), _MARGIN * np.abs(high + low) / 2)
    margin[margin < 1 / MAX_VALUE] = 1.0
    return {"region_low": boxes[:, 0], "region_high": boxes[:, 1], "margin": margin}


def extent(rows: Floats, strays: float) -> tuple[Floats, Floats]:
    """Each feature's lowest and highest value, leaving out a share of the rows at each end."""
    skipped = int(strays * len(rows))
    ordered = np.sort(rows, axis=0)
    return ordered[skipped], ordered[-1 - skipped]


def familiar_with(network: Network, rows: Floats) -> Network:
    """The network with its nearest regions stretched over any rows that it finds unfamiliar."""
    new = rows[network.familiarity(rows) < 1]
    nearest = network.region_distances(new).argmin(axis=1)
    low, high = network.region_low.copy(), network.region_high.copy()
    np.minimum.at(low, nearest, new)
    np.maximum.at(high, nearest, new)
    return replace(network, region_low=low, region_high=high)
