"""From the world to the tracks that the ego decides on, and to forecasts of where people will walk."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from passlane.perception.forecast.predictors import load_predictor
    from passlane.perception.forecast.shallow.crowd import Street

__all__ = ["Street", "load_predictor"]

# Imported on first use, so that a run which needs only tracks does not pay for them.
_HOMES = {"Street": "shallow.crowd", "load_predictor": "predictors"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"passlane.perception.forecast.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'passlane.perception' has no attribute '{name}'")
