"""A Gaussian process that learns a margin from the runs so far, and which parameters it depends on."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from passlane.simulator.records import Table

SPARSITY = 0.7  # the price of each unit of relevance, so that a parameter has to earn it
FIT_STEPS = 12  # each fit starts from the last


class Surrogate:
    def __init__(self, dimensions: int) -> None:
        self.logs = np.append(
            np.full(dimensions, -0.5 * np.log(dimensions or 1)), -5.0
        )  # relevances, then noise

    @property
    def relevance(self) -> Table:
        """For each parameter, the inverse of the distance over which the margin changes."""
        return np.exp(self.logs[:-1])

    def fit(self, places: Table, values: Table) -> None:
        self.mean = values.mean()
        centred = values - self.mean
        squares = ((places[:, None] - places[None]) ** 2).reshape(len(places) ** 2, -1)
        bounds = [(-4.0, 3.5)] * places.shape[1] + [(-12.0, 0.0)]
        options = {"maxfun": FIT_STEPS, "maxiter": FIT_STEPS}
        self.logs = minimize(
            _misfit, self.logs, (squares, centred), jac=True, bounds=bounds, options=options
        ).x
        self.places = places * self.relevance
        self.inverse = _inverted(_matern(cdist(self.places, self.places)), np.exp(self.logs[-1]))[0]
        self.weights = self.inverse @ centred
        self.variance = centred @ self.weights / len(places)

    def predict(self, places: Table) -> tuple[Table, Table]:
        """The mean and the standard deviation."""
        likeness = _matern(cdist(places * self.relevance, self.places))
        unexplained = 1 - ((likeness @ self.inverse) * likeness).sum(axis=1)
        return self.mean + likeness @ self.weights, np.sqrt(self.variance * unexplained.clip(0))


def _matern(distance: Table) -> Table:
    return (1 + distance) * np.exp(-distance)


def _inverted(likeness: Table, noise: float) -> tuple[Table, float]:
    """With the logarithm of the determinant."""
    identity = np.eye(len(likeness))
    factor = cho_factor(likeness + noise * identity, check_finite=False)
    return cho_solve(factor, identity, check_finite=False), 2 * np.log(factor[0].diagonal()).sum()


def _misfit(logs: Table, squares: Table, values: Table) -> tuple[float, Table]:
    """The negative log posterior, with the variance at its best value, and its gradient."""
    count, relevance, noise = len(values), np.exp(logs[:-1]), np.exp(logs[-1])
    distance = np.sqrt(squares @ relevance**2).reshape(count, count)
    inverse, volume = _inverted(_matern(distance), noise)
    weights = inverse @ values
    variance = values @ weights / count + 1e-12
    slope = 0.5 * (inverse - np.outer(weights, weights) / variance)
    gradient = SPARSITY * relevance - relevance**2 * ((slope * np.exp(-distance)).ravel() @ squares)
    cost = 0.5 * (count * np.log(variance) + volume) + SPARSITY * relevance.sum()
    return cost, np.append(gradient, noise * slope.trace())
