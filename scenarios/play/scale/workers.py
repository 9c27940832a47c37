"""Sharing heats among workers: a bounded number in flight, results in order, and none lost to a death."""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

from passlane.scenarios.describe.scenario import Cases, singles
from passlane.scenarios.judge.result import Result, summarise
from passlane.scenarios.play.heat import Heat, play
from passlane.scenarios.play.policies import Setup, fail_episode
from passlane.scenarios.play.scale.crew import Crew, Died
from passlane.scenarios.play.scale.orders import Orders
from passlane.scenarios.play.scale.packing import Played, unpack

AHEAD = 4  # heats in flight for each worker, so that a slow heat leaves nobody idle
DEATHS = 4  # in a row, the last two with it alone, before an episode is blamed for them
THREADS_FOR = 30.0  # s, summed over the jobs: the more threads, the longer each waits for the GIL


class Workers(Protocol):
    def count(self) -> int: ...
    def submit(self, heat: list[Cases]) -> Any: ...
    def collect(self, ticket: Any) -> Played: ...
    def close(self) -> None: ...


class Cores:
    """Kernels release the GIL, so threads do at first, and they start at once.

    The Python around the kernels does not, so processes take over when they have time to repay their start.
    A user's Python always gets processes.
    """

    def __init__(self, setup: Setup, jobs: int) -> None:
        self.setup, self.start = setup, time.monotonic()
        self.jobs = min(jobs, os.cpu_count() or 1) if setup.compiled else jobs
        self.threads = ThreadPoolExecutor(self.jobs)
        self.crew: Crew | None = None

    @cached_property
    def orders(self) -> Orders:
        return Orders(self.setup)

    def count(self) -> int:
        return self.jobs

    def submit(self, heat: list[Cases]) -> Future[Played]:
        compiled = self.setup.compiled and not any(each.scenario.plan.expectations.measures for each in heat)
        if compiled and (time.monotonic() - self.start) * self.jobs < THREADS_FOR:
            return self.threads.submit(lambda: Played(play(heat, self.setup), {}))
        self.crew = self.crew or Crew(self.orders.briefing)
        return self.threads.submit(self.crew.play, self.orders.of(heat))

    def collect(self, ticket: Future[Played]) -> Played:
        return Played(*ticket.result())

    def close(self) -> None:
        self.threads.shutdown(wait=False, cancel_futures=True)
        if self.crew:
            self.crew.close()


def share(heats: Iterable[list[Cases]], setup: Setup, workers: Workers, deaths: int = 0) -> Iterator[Played]:
    """Nothing more is handed out while the reader is away, so a slow reader costs no memory."""
    flying = deque[tuple[list[Cases], Any]]()
    for heat in heats:
        flying.append((heat, workers.submit(heat)))
        while len(flying) >= AHEAD * workers.count():
            yield _land(*flying.popleft(), setup, workers, deaths)
    while flying:
        yield _land(*flying.popleft(), setup, workers, deaths)


def _land(heat: list[Cases], ticket: Any, setup: Setup, workers: Workers, deaths: int) -> Played:
    try:
        return workers.collect(ticket)
    except Died as death:
        how = str(death)
    if deaths + 1 == DEATHS:
        cause = f"the process died each time that it played this episode ({how})"
        return Played([_unplayable(heat[0], setup, cause)], {})
    # A first death is most likely from outside. After a second, find the episode that causes it.
    again = [heat] if deaths == 0 else ([single] for single in singles(heat))
    parts = list(share(again, setup, workers, deaths + 1))
    return Played(
        [result for part in parts for result in unpack(part.results, setup.logic.chart)],
        {path: stamp for part in parts for path, stamp in part.reads.items()},
    )


def _unplayable(case: Cases, setup: Setup, cause: str) -> Result:
    """The episode at its start, failed. None of the user's code runs."""
    heat = Heat([case], replace(setup, policy="passive"))
    next(heat.ticks())
    fail_episode(heat.engine, 0, cause, {})
    summary = summarise(heat.engine, 0, case.parameters(0), error=cause)
    summary |= dict.fromkeys(heat.engine.plans[0].expectations.measures)
    outline = heat.outlines.of(0) if heat.outlines else None
    return Result(
        summary, outline=outline, encounters=None if heat.encounters is None else heat.encounters[0]
    )
