"""Predicting with a trained network, shipped or the user's own."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from passlane.perception.forecast import best
from passlane.perception.forecast.deep.view import View, gather, in_metres, look, to_pairs, to_points
from passlane.perception.forecast.deep.weights import Card, check_name, check_shapes, read_weights
from passlane.perception.forecast.windows import FOLDS
from passlane.simulator.errors import InputError, suggestion

SHIPPED = Path(__file__).resolve().parents[3] / "assets" / "predictors"
DEFAULT_FOLD = "zara1"  # leaves out the least, since zara2 shows the same street


@dataclass(frozen=True, eq=False)
class DeepPredictor:
    card: Card
    propose: Callable[[View, int], np.ndarray]

    def predict(self, history: np.ndarray, samples: int = 20) -> np.ndarray:
        """[people, samples, 12, 2] from one scene's [people, 8, 2]. One sample is the best guess."""
        tracks = to_points(np.asarray(history, float))
        view = look(*gather(tracks))
        return to_pairs(tracks[:, -1, None, None] + in_metres(view, self.propose(view, samples)))


def load_deep(name: str | None, fold_or_path: str | Path | None = None) -> DeepPredictor:
    """Shipped weights that never saw the ETH/UCY scene of that name, or a .npz file, which needs no name."""
    path = _locate(name, fold_or_path or DEFAULT_FOLD)
    card, weights = read_weights(path)
    if name not in (None, card["model"]):
        raise InputError(f"{path}: these are weights of '{card['model']}', not of '{name}'")
    if card["model"] == "best":
        check_shapes(path, weights, best.SHAPES)
        return DeepPredictor(card, partial(best.propose, weights))
    from passlane.perception.forecast.deep.networks import restore

    return DeepPredictor(card, restore(card["model"], weights, path).propose)


def _locate(name: str | None, source: str | Path) -> Path:
    if name is None or isinstance(source, Path) or source.lower().endswith(".npz"):
        return Path(source)
    check_name(name)
    if source not in FOLDS:
        raise InputError(f"unknown fold '{source}'; {suggestion(source, FOLDS)}")
    return SHIPPED / f"{name}-{source}.npz"
