"""Paths from the switching model: each sample walks, stands or crosses as the modes' chances unfold."""

import numpy as np

from passlane.perception.forecast.shallow.crowd import (
    STRAIGHT,
    Constants,
    Crowd,
    as_points,
    draws,
    recent_velocity,
)
from passlane.perception.forecast.switching import CROSSING_PACE, FIRST_MODES, advance_modes, update_modes
from passlane.perception.forecast.windows import PREDICTED, STEP
from passlane.simulator.jit import kernel
from passlane.simulator.records import Table


def switching(constants: Constants, crowd: Crowd, samples: int) -> tuple[Table, Table]:
    steps: Table = np.diff(crowd.past) / STEP
    velocity = recent_velocity(crowd.past, constants["memory"])
    if crowd.street is None:  # with no road to cross, all motion is along it
        kerb = car = np.full(len(steps), np.inf)
        steps, walking, crossing = 1j * abs(steps), velocity, velocity
    else:
        kerb, car = crowd.street.kerb_distance, crowd.street.car_arrival_time
        towards = np.exp(1j * np.angle(as_points(crowd.street.towards_road)))
        steps, own = steps / towards[:, None], velocity / towards
        leaving = np.minimum(own.real, 0)
        under_way = np.where(kerb < 0, abs(own.real), own.real) > 0.25 * CROSSING_PACE
        walking = (leaving + 1j * own.imag) * towards
        crossing = np.where(under_way, velocity, CROSSING_PACE * towards)
    chances = np.empty((len(steps), PREDICTED, 3))
    _unfold(steps, kerb, car, float(constants["velocity_noise"]), chances)
    # A sample keeps its quantile throughout, so that it seldom changes mode. The first is the median.
    quantile, walk, stand = draws(samples)[:, -1:], chances[:, None, :, 0], chances[:, None, :, 1]
    moving = np.where(quantile < stand + walk, walking[:, None, None], crossing[:, None, None])
    return crowd.past[:, -1:, None] + STEP * (moving * (quantile >= stand)).cumsum(axis=-1), STRAIGHT


@kernel
def _unfold(steps: Table, kerbs: Table, cars: Table, noise: float, chances: Table) -> None:
    """A step's real part is its speed towards the road."""
    for row in range(len(steps)):
        walk, stand, cross = FIRST_MODES
        kerb, car = kerbs[row], cars[row]
        for step in steps[row]:
            walk, stand, cross = update_modes(
                walk, stand, cross, step.imag, step.real, kerb, car, noise, STEP
            )
        for ahead in range(PREDICTED):
            left = car - ahead * STEP
            walk, stand, cross = advance_modes(walk, stand, cross, kerb, left if left > 0 else np.inf, STEP)
            chances[row, ahead, 0], chances[row, ahead, 1], chances[row, ahead, 2] = walk, stand, cross
