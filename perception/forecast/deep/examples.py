"""Training batches: windows drawn from recordings, and varied so that no one place is learnt by heart."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from passlane.perception.forecast.deep.view import View, gather, look, straight_on, to_points
from passlane.perception.forecast.windows import SEEN

BATCH = 256
BACKWARDS = 0.3  # the share of windows that are played in reverse
ALONE = 0.1  # the share whose neighbours are hidden
JITTERY, JITTER = 0.4, 0.08  # the share that get noise, and its largest deviation in m
ZOOM = (0.05, 0.25)  # mean and deviation of the logarithm of a window's scale
BALANCE = 0.5  # a recording counts as its windows to this power, so that one crowd does not drown the rest

Scenes = Sequence[np.ndarray]


class Batch(NamedTuple):
    view: View
    departure: np.ndarray  # [people, PREDICTED] points: what happened, less walking straight on
    metres: np.ndarray  # [people]: one unit of the view, before any zoom


def batches(recordings: Sequence[Scenes], seed: int) -> Iterator[Batch]:
    rng = np.random.default_rng(seed)
    rows, weights = [], []
    for scenes in recordings:
        count = sum(map(len, scenes))
        for direction, share in ((1, 1 - BACKWARDS), (-1, BACKWARDS)):
            rows += [gather(to_points(scene[:, ::direction])) for scene in scenes]
            weights.append(np.full(count, share * count ** (BALANCE - 1)))
    tracks, others, present = map(np.concatenate, zip(*rows, strict=True))
    cumulative = np.concatenate(weights).cumsum()
    while True:
        drawn = cumulative.searchsorted(rng.random(BATCH) * cumulative[-1])
        yield _varied(tracks[drawn], others[drawn], present[drawn], rng)


def _varied(tracks: np.ndarray, others: np.ndarray, present: np.ndarray, rng: np.random.Generator) -> Batch:
    mirrored, alone, jittery, strength = rng.random((4, BATCH), np.float32)
    zoom = rng.lognormal(*ZOOM, BATCH).astype(np.float32)
    jitter = (jittery < JITTERY) * strength * JITTER
    for points in (tracks[:, None], others):
        points[mirrored < 0.5] = points[mirrored < 0.5].conj()
        points *= zoom[:, None, None]
        past = points[..., :SEEN]
        past += jitter[:, None, None] * to_points(rng.standard_normal((*past.shape, 2), np.float32))
    now = tracks[:, SEEN - 1, None]
    tracks, others = tracks - now, others - now[:, None]
    view = look(tracks[:, :SEEN], others, present & (alone >= ALONE)[:, None])
    return Batch(view, tracks[:, SEEN:] / view.unit[:, None] - straight_on(view), abs(view.unit) / zoom)
