"""Predictors that are linear in a person's own past. Each gives its guess and that path's covariance."""

import numpy as np

from passlane.perception.forecast.shallow.crowd import AHEAD, STRAIGHT, Constants, Crowd
from passlane.perception.forecast.windows import PREDICTED, SEEN, STEP, WINDOW
from passlane.simulator.records import Table


def constant_velocity(constants: Constants, crowd: Crowd, samples: int) -> tuple[Table, Table]:
    now, before = crowd.past[:, -1:], crowd.past[:, -2:-1]
    return (now + (now - before) / STEP * AHEAD)[:, None], STRAIGHT


def kalman(constants: Constants, crowd: Crowd, samples: int) -> tuple[Table, Table]:
    """Position and velocity, with random accelerations of variance 1 and a slight drag."""
    motion = np.array([[1, STEP], [0, np.exp(-constants["drag"] * STEP)]])
    kick = np.array([STEP**2 / 2, STEP])
    noise = constants["position_noise"] ** 2
    state = np.stack([crowd.past[:, 1], (crowd.past[:, 1] - crowd.past[:, 0]) / STEP])
    doubt = noise * np.array([[1, 1 / STEP], [1 / STEP, 2 / STEP**2]])
    for seen in crowd.past.T[2:]:
        state, doubt = motion @ state, motion @ doubt @ motion.T + np.outer(kick, kick)
        gain = doubt[:, :1] / (doubt[0, 0] + noise)
        state, doubt = state + gain * (seen - state[0]), doubt - gain * doubt[0]
    # Row n turns a state into the position n steps later.
    carry = np.array([np.linalg.matrix_power(motion, steps)[0] for steps in range(PREDICTED + 1)])
    lags = np.subtract.outer(np.arange(PREDICTED), np.arange(PREDICTED))
    kicks = np.tril((carry @ kick)[lags])
    return (carry[1:] @ state).T[:, None], carry[1:] @ doubt @ carry[1:].T + kicks @ kicks.T


def gaussian_process(constants: Constants, crowd: Crowd, samples: int) -> tuple[Table, Table]:
    """Over the steps in time: a lasting pace, Matérn 3/2 wander, and noise in the positions."""
    lags = abs(np.subtract.outer(np.arange(WINDOW - 1), np.arange(WINDOW - 1)))
    apart = np.sqrt(3) * lags * STEP / constants["time_scale"]
    prior = constants["steadiness"] + (1 + apart) * np.exp(-apart)
    prior += constants["position_noise"] ** 2 * (2.0 * (lags == 0) - (lags == 1))
    seen, later = slice(SEEN - 1), slice(SEEN - 1, None)
    weights = np.linalg.solve(prior[seen, seen], prior[seen, later])
    posterior = prior[later, later] - prior[later, seen] @ weights
    path = crowd.past[:, -1:] + np.diff(crowd.past) @ weights.cumsum(axis=1)
    return path[:, None], posterior.cumsum(axis=0).cumsum(axis=1)
