"""The one interface to every pedestrian predictor."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from passlane.perception.forecast.deep.predictor import load_deep
from passlane.perception.forecast.deep.weights import DEEP_MODELS
from passlane.perception.forecast.shallow.constants import read_constants, shipped_constants
from passlane.perception.forecast.shallow.crowd import Constants, Crowd, Street, as_points
from passlane.perception.forecast.shallow.models import MODELS, forecast
from passlane.perception.forecast.windows import FOLDS, PREDICTED, SEEN
from passlane.simulator.errors import InputError, suggestion
from passlane.simulator.records import Table

NAMES = (*MODELS, *DEEP_MODELS)
ALIASES = {
    "cv": "constant-velocity",
    "kalman-filter": "kalman",
    "markov": "switching",
    "markov-switching": "switching",
    "gp": "gaussian-process",
    "lstm": "social-lstm",
    "gan": "social-gan",
    "stgcnn": "graph",
}
MAX_PEOPLE = 10_000  # in one scene
MAX_SAMPLES = 10_000
MAX_PATHS = 2_000_000  # people times samples
MAX_DISTANCE = 1e8  # m from the origin


@dataclass(frozen=True, eq=False)
class Predictor:
    name: str
    _forecast: Callable[[Table, int, Street | None], Table]

    def predict(self, history: ArrayLike, samples: int = 20, street: Street | None = None) -> Table:
        """[people, samples, 12, 2] from one scene's [people, 8, 2], in m. One sample is the best guess."""
        past = _checked("history", history, (None, SEEN, 2))
        if isinstance(samples, bool) or not isinstance(samples, Integral) or not 1 <= samples <= MAX_SAMPLES:
            raise InputError(f"samples must be a whole number from 1 to {MAX_SAMPLES:,}, not {samples!r}")
        if len(past) > min(MAX_PEOPLE, MAX_PATHS // samples):
            raise InputError(
                f"{len(past):,} people with {samples:,} samples each are over the limit of"
                f" {MAX_PEOPLE:,} people or {MAX_PATHS:,} paths in a scene"
            )
        if street is not None:
            street = Street(
                _checked("kerb_distance", street.kerb_distance, (len(past),), np.inf),
                _checked("towards_road", street.towards_road, (len(past), 2)),
                _checked("car_arrival_time", street.car_arrival_time, (len(past),), np.inf),
            )
        if not len(past):
            return np.empty((0, samples, PREDICTED, 2))
        return self._forecast(past, int(samples), street)


def load_predictor(name: str | Path, fold: str | None = None) -> Predictor:
    """A predictor by name, or from a file that `passlane forecast train` wrote.

    `fold` picks shipped weights that never saw that ETH/UCY scene.
    """
    if is_file(name):
        if fold is not None:
            raise InputError(f"{name}: a fold picks among shipped weights, and this file has its own")
        if fitted := read_constants(Path(name)):
            return Predictor(fitted[0], partial(_shallow, *fitted))
        network = load_deep(None, Path(name))
    else:
        name, fold = predictor_name(name), None if fold is None else fold_name(fold)
        if name in MODELS:
            return Predictor(name, partial(_shallow, name, shipped_constants(name, fold)))
        network = load_deep(name, fold)
    return Predictor(network.card["model"], partial(_deep, network.predict))


def is_file(name: str | Path) -> bool:
    return isinstance(name, Path) or "." in str(name) or Path(str(name)).name != str(name)


def predictor_name(name: object) -> str:
    key = re.sub(r"[\s_]+", "-", str(name).strip().lower())
    if ALIASES.get(key, key) not in NAMES:
        raise InputError(f"unknown predictor '{name}'; {suggestion(key, NAMES)}")
    return ALIASES.get(key, key)


def fold_name(fold: object) -> str:
    if str(fold).lower() not in FOLDS:
        raise InputError(f"unknown fold '{fold}'; choose from {', '.join(FOLDS)}")
    return str(fold).lower()


def _shallow(name: str, constants: Constants, past: Table, samples: int, street: Street | None) -> Table:
    points = forecast(name, constants, Crowd(as_points(past), np.array([0, len(past)]), street), samples)
    return np.stack([points.real, points.imag], axis=-1)


def _deep(predict: Callable[[Table, int], Table], past: Table, samples: int, street: Street | None) -> Table:
    return predict(past, samples)


def _checked(
    what: str, values: ArrayLike, shape: tuple[int | None, ...], most: float = MAX_DISTANCE
) -> Table:
    wanted = f"[{', '.join('people' if size is None else str(size) for size in shape)}]"
    try:
        array = np.array(np.asarray(values), float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be numbers of shape {wanted}: {error}") from error
    if array.ndim != len(shape) or any(
        size not in (None, has) for size, has in zip(shape, array.shape, strict=True)
    ):
        raise InputError(f"{what} must have shape {wanted}, not {list(array.shape)}")
    if (wrong := ~(abs(array) <= most)).any():
        place = np.argwhere(wrong)[0]
        raise InputError(
            f"{what}{place.tolist()} is {array[*place]:g}; it must be finite and within {most:g}, not NaN"
        )
    return array
