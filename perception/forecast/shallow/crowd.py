"""What the shallow predictors are given, and how they scatter samples around a guess."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtri

from passlane.perception.forecast.windows import PREDICTED, SEEN, STEP
from passlane.simulator.records import Table

Constants: TypeAlias = Mapping[str, float]

AHEAD = STEP * np.arange(1, PREDICTED + 1)  # s
STRAIGHT = np.outer(AHEAD, AHEAD)  # the covariance of a path whose only error is in its velocity
SHAPES = 3  # principal components of a path's error that are sampled


class Street(NamedTuple):
    """Each person's place by the road when last seen. The switching model heeds it."""

    kerb_distance: Table  # [people] in m, negative on the road
    towards_road: Table  # [people, 2], a direction
    car_arrival_time: Table  # [people] in s, infinite if no car is coming


class Crowd(NamedTuple):
    """The people of one scene or of several."""

    past: Table  # [people, 8]
    bounds: Table  # the row at which each scene starts, and then the number of rows
    street: Street | None = None


def as_points(pairs: Table) -> Table:
    return pairs[..., 0] + 1j * pairs[..., 1]


def recent_velocity(past: Table, memory: float) -> Table:
    """The mean of the steps, each weighing `memory` times as much as the next."""
    weights = memory ** np.arange(SEEN - 2, -1, -1)
    return np.diff(past) @ (weights / weights.sum()) / STEP


@lru_cache(maxsize=8)
def draws(samples: int) -> Table:
    """[samples, 2 * SHAPES + 1] points that fill the unit cube evenly from its centre (Halton's sequence)."""
    bases = np.array([2, 3, 5, 7, 11, 13, 17])
    powers = bases[:, None] ** np.arange(14)
    digits = np.arange(samples)[:, None, None] // powers % bases[:, None]
    points = (digits / (powers * bases[:, None])).sum(axis=-1)
    return (points + 0.5).round(12) % 1 * 0.98 + 0.01


def scatter(constants: Constants, past: Table, covariance: Table, samples: int) -> Table:
    """[people, samples, 12] Gaussian departures from a guess, wider for faster people. The first is none."""
    variances, shapes = np.linalg.eigh(covariance / covariance[-1, -1])
    shapes = (shapes * np.copysign(np.sqrt(abs(variances)), shapes[-1])).T[::-1][:SHAPES]
    normal = ndtri(draws(samples)[:, : 2 * SHAPES])
    departures = (normal[:, 1::2] + 1j * constants["spread_across"] * normal[:, ::2]) @ shapes
    velocity = recent_velocity(past, 0.5)
    size = constants["spread_standing"] + constants["spread_walking"] * abs(velocity)
    return (size * np.exp(1j * np.angle(velocity)))[:, None, None] * departures
