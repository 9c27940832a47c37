"""Personalising a network: the population's log-odds, plus a departure that the driver's decisions earn."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from passlane.decision.rbf.network import Floats, Network, activations
from passlane.decision.rbf.output import fit_output
from passlane.decision.rbf.regions import familiar_with

# How drivers differ, as standard deviations in log-odds: most of all in their threshold, then in how
# they trade the features off, and least in the shape of their boundary.
_THRESHOLD = 1.5
_TRADE_OFF = 1.0
_SHAPE = 0.5
# One driver is more consistent than a mix of many. This one is a share of the population's log-odds.
_CONSISTENCY = 0.3
# Multiples of those departures, weighed by the evidence. Each doubling away from 1 is a third as likely.
_DOUBLINGS = np.arange(-1, 5)


def adapt_network(network: Network, rows: Floats, chosen: Floats) -> Network:
    """The prior keeps the answer finite and the population's ranking in place, even with one class."""
    points = network.standardised(rows)
    hidden = activations(points, network.centres, network.sharpness)
    design = np.column_stack([np.ones(len(rows)), points, hidden])
    population = np.r_[network.bias, network.slopes, network.weights]
    directions = _departures(network)
    offset, along = design @ population, design @ directions
    fits = [fit_output(along, chosen, np.full(along.shape[1], 4.0**-n), offset=offset) for n in _DOUBLINGS]
    belief = softmax([fit.log_evidence for fit in fits] - np.log(3) * np.abs(_DOUBLINGS))
    personal = population + directions @ (belief @ [fit.coefficients for fit in fits])
    bias, slopes, weights = np.split(personal, [1, 1 + network.feature_count])
    return familiar_with(replace(network, bias=bias[0], slopes=slopes, weights=weights), rows)


def _departures(network: Network) -> Floats:
    """Changes to (bias, slopes, weights), one a column, each as large as one standard deviation."""
    features, centres = network.feature_count, len(network.centres)
    overlap = activations(network.centres, network.centres, network.sharpness)
    varying = max(1, int((network.low < network.high).sum()))
    directions = np.zeros((1 + features + centres, 2 + features + centres))
    directions[0, 0] = _THRESHOLD
    directions[1 : 1 + features, 1 : 1 + features] = _TRADE_OFF / np.sqrt(varying) * np.eye(features)
    # Whitened, so that the size of a change of shape does not depend on how much the units overlap.
    whitening = np.linalg.inv(np.linalg.cholesky(overlap + 1e-3 * np.eye(centres))).T
    directions[-centres:, -1 - centres : -1] = _SHAPE * whitening
    directions[:, -1] = _CONSISTENCY * np.r_[network.bias, network.slopes, network.weights]
    return directions
