"""Running scenarios from Python."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from passlane.scenarios.describe.scenario import load_scenario
from passlane.scenarios.judge.result import Result
from passlane.scenarios.play.heat import play
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.play.runner import consecutive, run_all


def run(
    scenario: str | Path,
    seed: int = 0,
    policy: Any = "default",
    model: Any = None,
    sensors: str = "ideal",
    parameters: Mapping[str, Any] | None = None,
    actions: str = "continuous",
    config: Any = None,
    chart: Any = None,
) -> Result:
    """Play one episode of a built-in scenario or a file. docs/scenarios.md describes the arguments."""
    cases = load_scenario(scenario, parameters).cast([seed])
    return play([cases], load_setup(policy, model, sensors, actions, config, chart), traced=True)[0]


def run_many(
    scenario: str | Path,
    episodes: int,
    seed: int = 0,
    jobs: int = 1,
    parameters: Mapping[str, Any] | None = None,
    cluster: str | None = None,
    **driving: Any,
) -> Iterator[Result]:
    """Play consecutive seeds, in batches and without traces, on `jobs` cores or a Dask scheduler's workers.

    The other arguments are those of `run`.
    """
    return run_all(
        consecutive(load_scenario(scenario, parameters), seed, episodes), load_setup(**driving), jobs, cluster
    )
