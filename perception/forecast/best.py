"""The strongest forecaster: a residual perceptron that attends to neighbours and proposes 20 futures."""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import numpy as np
from scipy.special import softmax

from passlane.perception.forecast.deep.view import NEIGHBOURS, View, to_pairs
from passlane.perception.forecast.windows import PREDICTED, SEEN

FUTURES = 20
WIDTH, SOCIAL, BLOCKS = 192, 48, 2
SPREAD = np.arange(1, PREDICTED + 1, dtype=np.float32) / 4  # paces; doubt grows with time
LAYERS = {
    "own": (5 * SEEN - 7, WIDTH),
    "other": (2 * SEEN + 5, SOCIAL),
    "message": (SOCIAL, SOCIAL),
    "attention": (SOCIAL, 1),
    "social": (SOCIAL, WIDTH),
    **{f"{part}{block}": (WIDTH, WIDTH) for block in range(BLOCKS) for part in ("in", "out")},
    "futures": (WIDTH, (1 + FUTURES) * 2 * PREDICTED),
    "odds": (WIDTH, FUTURES),
}
SHAPES = {**LAYERS, **{f"{name}_bias": shape[1:] for name, shape in LAYERS.items()}}


def features(view: View) -> tuple[np.ndarray, ...]:
    """The network's inputs: one's own gait, each neighbour's relative motion, and who is there."""
    people = len(view.own)
    steps = np.diff(view.own)
    swerves = np.diff(steps)
    # The logarithm tells a smooth track, whose last step can be trusted, from a jittery one.
    roughness = np.log(abs(swerves) + 0.01) / 2 + 1
    pace = np.log(abs(view.unit))[:, None] + 1
    own = np.hstack([to_pairs(np.hstack([steps, 4 * swerves])).reshape(people, -1), roughness, pace])

    offset = view.others[..., -1:]
    distance = abs(offset)
    drift = np.diff(view.others) - steps[:, None]
    motion = to_pairs(np.concatenate([drift, offset / (2 + distance), offset / 10], axis=-1))
    unlike = abs(drift.mean(axis=-1, keepdims=True))
    cues = [2 / (1 + distance), 0.3 / (0.15 + unlike), 1 / (0.5 + abs(offset + 4 * drift[..., -1:]))]
    others = np.concatenate([motion.reshape(people, NEIGHBOURS, -1), *cues], axis=-1)
    return own, others, view.present[..., None].astype(np.float32)


def forward(
    xp: ModuleType, relu: Callable, weights: Mapping[str, Any], own: Any, others: Any, present: Any
) -> tuple[Any, Any]:
    """Departures from walking straight on, in SPREADs (best guess, then futures), and the futures' log odds.

    `xp` is NumPy when predicting and PyTorch when training.
    """

    def layer(name: str, x: Any) -> Any:
        return x @ weights[name] + weights[f"{name}_bias"]

    other = relu(layer("other", others))
    attention = xp.exp(layer("attention", other).clip(-10, 10)) * present
    # The 1 is attention paid to nobody.
    message = (attention * relu(layer("message", other))).sum(1) / (1 + attention.sum(1))
    state = layer("own", own) + layer("social", message)
    for block in range(BLOCKS):
        state = state + layer(f"out{block}", relu(layer(f"in{block}", relu(state))))
    state = relu(state)
    return layer("futures", state).reshape(-1, 1 + FUTURES, 2, PREDICTED), layer("odds", state)


def propose(weights: Mapping[str, np.ndarray], view: View, samples: int) -> np.ndarray:
    """[people, samples, PREDICTED] departures from walking straight on."""
    guess, futures, log_odds = _evaluate(weights, view)
    if samples == 1:
        # The scene in a mirror gives a second opinion for nothing.
        mirrored = view._replace(own=view.own.conj(), others=view.others.conj())
        return (guess + _evaluate(weights, mirrored)[0].conj()) / 2
    order = _most_useful_first(futures[..., -1], softmax(log_odds, axis=1))
    futures = np.take_along_axis(futures, order[..., None], axis=1)
    if samples <= FUTURES:
        return futures[:, :samples]
    # Further samples lie around the proposals, each moved a little towards or away from another.
    extra = np.arange(samples - FUTURES)
    draws = np.random.default_rng(0).random((len(extra), 2), np.float32)
    base = futures[:, extra % FUTURES]
    other = futures[:, (extra + 1 + (draws[:, 0] * (FUTURES - 1)).astype(int)) % FUTURES]
    return np.hstack([futures, base + (other - base) * (0.6 * draws[:, 1:] - 0.2)])


def _evaluate(weights: Mapping[str, np.ndarray], view: View) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    output, log_odds = forward(np, lambda x: np.maximum(x, 0), weights, *features(view))
    departures = (output[:, :, 0] + 1j * output[:, :, 1]) * SPREAD
    return departures[:, :1], departures[:, 1:], log_odds


def _most_useful_first(ends: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """An order in which each future most lowers the expected miss, so that the first few are spread out."""
    apart = abs(ends[:, :, None] - ends[:, None])
    people = np.arange(len(ends))
    miss = np.full(ends.shape, np.inf)
    order = np.empty(ends.shape, int)
    for place in range(FUTURES):
        expected = (np.minimum(apart, miss[:, None]) * chances[:, None]).sum(axis=2)
        np.put_along_axis(expected, order[:, :place], np.inf, axis=1)
        order[:, place] = expected.argmin(axis=1)
        miss = np.minimum(miss, apart[people, order[:, place]])
    return order
