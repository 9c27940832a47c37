"""Passlane: run driving scenarios, imitate a driver, and regression-test decision logic.

PYTEST_DONT_REWRITE, or pytest would warn any program that imports this before it calls pytest.main.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wrapt import when_imported

# In a checkout the code folders lie at the top level; a wheel carries them inside this package.
_checkout = Path(__file__).resolve().parents[2]
if (_checkout / "pyproject.toml").is_file() and (_checkout / "simulator").is_dir():
    __path__.append(str(_checkout))

if TYPE_CHECKING:
    from passlane.api import run, run_many
    from passlane.decision.imitation.training import train
    from passlane.evaluation import evaluate
    from passlane.scenarios.judge.metrics import metric
    from passlane.scenarios.judge.result import Result
    from passlane.scenarios.play.observation import Observation
    from passlane.simulator.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError", "Observation", "Result", "evaluate", "metric", "run", "run_many", "train"]

# Imported on first use, so that the command line and the pytest plugin start quickly.
_HOMES = {
    "InputError": "simulator.errors",
    "Observation": "scenarios.play.observation",
    "Result": "scenarios.judge.result",
    "evaluate": "evaluation",
    "train": "decision.imitation.training",
    "metric": "scenarios.judge.metrics",
    "run": "api",
    "run_many": "api",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"passlane.{_HOMES[name]}"), name)
    if name in ("agents", "decision", "perception", "scenarios", "simulator"):
        return import_module(f"passlane.{name}")
    raise AttributeError(f"module 'passlane' has no attribute '{name}'")


@when_imported("gymnasium")
def _register(gymnasium: Any) -> None:
    # Gymnasium's checker would repeat for every env what the tests establish once.
    gymnasium.register(
        "passlane/Road-v0",
        entry_point="passlane.env:RoadEnv",
        vector_entry_point="passlane.env:RoadVectorEnv",
        disable_env_checker=True,
    )
