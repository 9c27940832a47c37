"""Playing many episodes for a command, so that the same command resumes them if they are cut short."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from passlane.cli.terminal import say
from passlane.scenarios.describe.scenario import Cases, Scenario
from passlane.scenarios.judge.result import Result
from passlane.scenarios.play.policies import Setup
from passlane.scenarios.play.runner import hired, run_on
from passlane.scenarios.play.scale.journal import campaign_key, keeping_journal


@contextmanager
def campaign(
    scenarios: Iterable[Scenario], setup: Setup, choices: Any, jobs: int, cluster: str | None, fresh: bool
) -> Iterator[Callable[[Iterable[Cases]], Iterator[Result]]]:
    if jobs > 1:
        sys.setswitchinterval(0.0002)  # or a thread that leaves a kernel idles for 5 ms behind the others
    with (
        keeping_journal(campaign_key(scenarios, setup, choices), setup) as journal,
        hired(setup, jobs, cluster) as workers,
    ):
        if fresh:
            journal.clear()

        def play(entries: Iterable[Cases]) -> Iterator[Result]:
            results = run_on(workers, entries, setup, journal)
            first = next(results)  # by now the journal has been checked
            if journal.episodes:
                say(f"Resuming after {journal.episodes:,} episodes; --fresh starts again.", sys.stderr)
            yield first
            yield from results

        yield play
