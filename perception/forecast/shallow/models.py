"""The shallow predictors by name, and fitting their constants."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from passlane.perception.forecast.shallow.crowd import Constants, Crowd, as_points, scatter
from passlane.perception.forecast.shallow.linear import constant_velocity, gaussian_process, kalman
from passlane.perception.forecast.shallow.modes import switching
from passlane.perception.forecast.shallow.social import social_force
from passlane.perception.forecast.windows import SEEN
from passlane.simulator.records import Table

FITTED_ON = 4000  # windows, which is plenty for a handful of constants
Ranges = dict[str, tuple[float, float]]


class Model(NamedTuple):
    guess: Callable[[Constants, Crowd, int], tuple[Table, Table]]
    ranges: Ranges  # of its constants


SPREADS: Ranges = {"spread_standing": (0.01, 2.0), "spread_walking": (0.05, 4.0), "spread_across": (0.3, 3.0)}
MODELS = {
    "constant-velocity": Model(constant_velocity, {}),
    "kalman": Model(kalman, {"position_noise": (0.002, 2.0), "drag": (0.001, 0.5)}),
    "switching": Model(switching, {"velocity_noise": (0.01, 0.6), "memory": (0.01, 1.0)}),
    # Left free, the forces would be fitted away, and this would be constant velocity again.
    "social-force": Model(
        social_force,
        {
            "relaxation": (0.3, 3.0),
            "repulsion": (0.5, 5.0),
            "reach": (0.2, 1.0),
            "sidestep": (0.1, 2.0),
            "memory": (0.01, 1.0),
        },
    ),
    "gaussian-process": Model(
        gaussian_process,
        {"time_scale": (0.4, 40.0), "steadiness": (0.1, 300.0), "position_noise": (0.002, 2.0)},
    ),
}


def forecast(name: str, constants: Constants, crowd: Crowd, samples: int) -> Table:
    """[people, samples, 12] points."""
    paths, covariance = MODELS[name].guess(constants, crowd, samples)
    return paths if samples == 1 else paths + scatter(constants, crowd.past, covariance, samples)


def fit(name: str, scenes: Sequence[Table]) -> dict[str, float]:
    """The model's own constants for the least ADE of its guess, then the spreads for the best of 20."""
    chosen = scenes[:: 1 + sum(map(len, scenes)) // FITTED_ON]
    windows = as_points(np.concatenate(chosen))
    crowd = Crowd(windows[:, :SEEN], np.cumsum([0, *map(len, chosen)]))

    def error(paths: Table) -> float:
        return abs(paths - windows[:, None, SEEN:]).mean(axis=2).min(axis=1).mean()

    own = least(lambda trial: error(forecast(name, trial, crowd, 1)), MODELS[name].ranges)
    paths, covariance = MODELS[name].guess(own, crowd, 20)
    return own | least(lambda trial: error(paths + scatter(trial, crowd.past, covariance, 20)), SPREADS)


def least(error: Callable[[Constants], float], ranges: Ranges) -> dict[str, float]:
    """The constants within their ranges that make an error least."""
    from scipy.optimize import minimize

    if not ranges:
        return {}
    bounds = np.log(list(ranges.values()))
    logs = minimize(
        lambda logs: error(dict(zip(ranges, np.exp(logs), strict=True))),
        bounds.mean(axis=1),
        method="Powell",
        bounds=bounds,
        options={"xtol": 0.03, "ftol": 3e-4},
    ).x
    return {name: float(f"{value:.3g}") for name, value in zip(ranges, np.exp(logs), strict=True)}
