"""A predictor's errors over the windows of some scenes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from passlane.perception.forecast.predictors import Predictor
from passlane.perception.forecast.windows import SEEN, displacement_errors
from passlane.simulator.records import Table


class Score(NamedTuple):
    """Means over the windows, in m."""

    ade: float  # of the best sample
    fde: float
    single_ade: float  # of the single best guess
    single_fde: float


def window_errors(predictor: Predictor, scenes: Iterable[Table], samples: int = 20) -> Table:
    """[windows, 4], in the order of a Score."""
    return np.concatenate([_errors(predictor, scene, samples) for scene in scenes])


def mean_score(errors: Iterable[Iterable[float]]) -> Score:
    return Score(*np.mean(np.asarray(errors), axis=0).tolist())


def _errors(predictor: Predictor, scene: Table, samples: int) -> Table:
    history, futures = scene[:, :SEEN], scene[:, SEEN:]
    pairs = [displacement_errors(predictor.predict(history, count), futures) for count in (samples, 1)]
    return np.concatenate(pairs).T
