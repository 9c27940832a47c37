"""Why a driver model answers as it does: what it was told, and what would change its mind."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from passlane.decision.model import DriverModel
from passlane.simulator.records import Table

TRIED = 400  # values of each feature


@dataclass(frozen=True)
class Feature:
    name: str
    unit: str
    value: float
    wants_at: float | None  # the nearest value at which, with the rest unchanged, it would want to pass
    trained_on: tuple[float, float] | None  # given if the value lies too far outside this range


def weigh_features(model: DriverModel, supplied: Table, threshold: float) -> list[Feature]:
    """`supplied` holds the car's features, and `threshold` is the probability from which it wants to pass."""
    network, row = model.network, supplied[model.inputs()]
    region = network.region_distances(row[None])[0].argmin()
    low, high = network.region_low[region], network.region_high[region]
    strange = np.maximum(low - row, row - high) > network.margin
    unwilling = expit(network.log_odds(row[None]))[0] < threshold
    features = []
    for column, (name, unit) in enumerate(model.features.items()):
        rows = np.tile(row, (TRIED, 1))
        rows[:, column] = np.linspace(network.low[column], network.high[column], TRIED)
        willing = rows[expit(network.log_odds(rows)) >= threshold, column]
        nearest = float(willing[abs(willing - row[column]).argmin()]) if unwilling and len(willing) else None
        known = (float(low[column]), float(high[column])) if strange[column] else None
        features.append(Feature(name, unit, float(row[column]), nearest, known))
    return features
