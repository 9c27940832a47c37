"""Scenario files as pytest's collectors, and their episodes as its items."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from passlane.api import run
from passlane.scenarios.describe.library import built_in
from passlane.scenarios.describe.scenario import Cases
from passlane.scenarios.judge.result import Result
from passlane.scenarios.judge.suite import Episode, load_suite
from passlane.scenarios.play.heat import check_states, play
from passlane.scenarios.play.policies import Setup, load_setup
from passlane.scenarios.play.runner import heats, run_all
from passlane.simulator.errors import InputError, printable

MAX_ITEMS = 100_000  # from one file
SHOWN_TRANSITIONS = 8
DRIVING = ("policy", "actions", "model", "config", "chart", "sensors")
_SETUP = pytest.StashKey[Setup]()


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator["EpisodeItem"]:
        try:
            self.driven = _setup(self.config)
            seed, seeds = _number(self.config, "seed", least=0), _number(self.config, "seeds", least=1)
        except InputError as error:
            self.session.shouldstop = "bad Passlane options"  # every other file would say the same
            raise self.CollectError(printable(error)) from None
        source = _shown(self.path, self.config)
        try:
            suite = load_suite([self.path], seed=seed, seeds=seeds)
            [self.member] = suite.members
            check_states(self.member.scenario, self.driven.logic.chart)
        except InputError as error:
            raise self.CollectError(printable(error).replace(str(self.path), source)) from None
        if len(suite) > MAX_ITEMS:
            raise self.CollectError(
                f"{printable(source)}: {len(suite):,} episodes, over the limit of {MAX_ITEMS:,} test items;"
                " run it with `passlane test`"
            )
        parts = list(suite.cases())
        self.cases = Cases(
            self.member.scenario,
            np.concatenate([part.seeds for part in parts]),
            np.concatenate([part.values for part in parts]),
        )
        self._played: dict[int, Result] = {}
        for number, each in enumerate(self.cases.seeds.tolist()):
            unplayed = Result({"seed": each, "parameters": self.cases.parameters(number)})
            point = self.episode(number, unplayed).title.removesuffix(f"seed {each}")
            name = f"{printable(point)}seed={each}".replace(", ", ",")  # easier to type in a shell
            yield EpisodeItem.from_parent(self, name=name, number=number)

    def episode(self, number: int, result: Result) -> Episode:
        return Episode(self.member, self.cases[number : number + 1], result)

    def result(self, number: int) -> Result:
        """Playing the next selected episodes beside this one costs little more than playing it alone."""
        if number not in self._played:
            together = self.driven.compiled or getattr(self.driven.policy, "batched", False)
            later = self._selected[self._selected > number][: self.driven.side_by_side if together else 0]
            numbers = [number, *(each for each in later.tolist() if each not in self._played)]
            heat = next(heats([self.cases[np.array(numbers)]], self.driven))
            self._played.update(zip(numbers, play(heat, self.driven), strict=False))
        return self._played.pop(number)

    @cached_property
    def _selected(self) -> Any:
        items = (item for item in self.session.items if isinstance(item, EpisodeItem))
        return np.array(sorted(item.number for item in items if item.parent is self), int)

    def ever_fails(self) -> bool:
        """Played afresh, since other workers may have had the other items."""
        return not all(result.summary["passed"] for result in run_all([self.cases], self.driven))


class EpisodeItem(pytest.Item):
    parent: ScenarioFile

    def __init__(self, *, number: int, **node: Any) -> None:
        super().__init__(**node)
        self.number = number
        self.add_marker("passlane")

    def runtest(self) -> None:
        file = self.parent
        try:
            episode = file.episode(self.number, file.result(self.number))
        except InputError as error:
            raise _failure(error) from None
        summary = episode.summary
        if episode.excused:
            pytest.xfail(printable(f"{summary['known_failure']}: {'; '.join(summary['failures'])}"))
        if not summary["passed"]:
            raise _failure(self._account(episode))
        if "known_failure" in summary and self.number == len(file.cases) - 1 and not file.ever_fails():
            raise _failure(f"{file.member.label}: it no longer fails, so remove its known_failure")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, printable(f"{self.parent.member.label} [{self.name}]")

    def _account(self, episode: Episode) -> str:
        lines = list(episode.summary["failures"])
        if last := episode.result.transitions[-SHOWN_TRANSITIONS:]:
            lines += ["", "Its last transitions:"]
            lines += [f"  {each.time:6.1f} s  {each.destination}: {each.headline}" for each in last]
        flags = [word for name, value in _driving(self.config).items() for word in (f"--{name}", value)]
        measures = episode.member.scenario.plan.expectations.measures.values()
        homes = (getattr(getattr(each.measure, "__code__", None), "co_filename", None) for each in measures)
        for home in dict.fromkeys(filter(None, homes)):
            flags += ["--metrics", _shown(Path(home), self.config)]
        episode.member = replace(episode.member, source=_shown(self.path, self.config))
        return "\n".join([*lines, "", "To play it again:", f"  {episode.command('explain', flags)}"])


def scenario_runner(request: pytest.FixtureRequest) -> Callable[..., Result]:
    folder, config = request.path.parent, request.config

    def run_scenario(scenario: str | Path, seed: int | None = None, **arguments: Any) -> Result:
        __tracebackhide__ = True
        for name in {"model", "config", "chart"} & set(arguments):
            arguments[name] = _beside(folder, arguments[name])
        defaults = {
            name: _beside(config.invocation_params.dir, each) for name, each in _driving(config).items()
        }
        if "policy" in arguments:  # the option describes the other policy
            defaults.pop("actions", None)
        source = scenario if scenario in built_in() else _beside(folder, scenario)
        return run(source, _number(config, "seed", least=0) if seed is None else seed, **defaults | arguments)

    return run_scenario


def _setup(config: pytest.Config) -> Setup:
    if _SETUP not in config.stash:
        config.stash[_SETUP] = load_setup(**_driving(config))
    return config.stash[_SETUP]


def _driving(config: pytest.Config) -> dict[str, str]:
    """The options that were given. A path in the ini file starts from that file's folder."""
    given = {}
    for name in DRIVING:
        if value := config.getoption(f"passlane_{name}"):
            given[name] = value
        elif value := config.getini(f"passlane_{name}"):
            folder = config.inipath.parent if config.inipath else config.rootpath
            module, colon, attribute = value.rpartition(":")
            file = folder / (f"{module.removesuffix('.py')}.py" if colon else value)
            given[name] = (
                _shown(file, config) + (colon + attribute) * bool(colon) if file.is_file() else value
            )
    return given


def _number(config: pytest.Config, name: str, least: int) -> int:
    text = config.getoption(f"passlane_{name}") or config.getini(f"passlane_{name}") or str(least)
    if not text.isdecimal() or len(text) > 20 or int(text) < least:
        raise InputError(f"--passlane-{name}: expected a whole number from {least}, got '{text}'")
    return int(text)


def _beside(folder: Path, source: Any) -> Any:
    found = isinstance(source, str | Path) and (folder / source).is_file()
    return folder / source if found else source


def _shown(path: Path, config: pytest.Config) -> str:
    """As the user would type it where they started pytest."""
    start = config.invocation_params.dir
    return str(path.relative_to(start) if path.is_relative_to(start) else path)


def _failure(message: object) -> BaseException:
    return pytest.fail.Exception(printable(message), pytrace=False)
