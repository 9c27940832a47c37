"""Any number of episodes: cut into heats, shared among cores, and returned in order."""

from collections.abc import Iterable, Iterator

from passlane.scenarios.describe.scenario import Cases, Scenario
from passlane.scenarios.judge.result import Result
from passlane.scenarios.play.heat import play
from passlane.scenarios.play.policies import Setup

# A heat is large enough to hide the cost of calling kernels, and small enough to stay in the cache.
HEAT_EPISODES, HEAT_ROWS = 256, 4000
CAST_AT_ONCE = 4096


def consecutive(scenario: Scenario, seed: int, episodes: int) -> Iterator[Cases]:
    scenario.cast([seed, seed + episodes - 1])  # a bad seed is refused before anything runs
    for first in range(seed, seed + episodes, CAST_AT_ONCE):
        yield scenario.cast(range(first, min(first + CAST_AT_ONCE, seed + episodes)))


def heats(entries: Iterable[Cases], setup: Setup) -> Iterator[list[Cases]]:
    """The cut depends on the episodes alone, never on the number of workers."""
    heat: list[Cases] = []
    size = widest = 0
    for cases in entries:
        plan = cases.scenario.plan
        rows = int(plan.world["actors"][0]) + len(plan.sections) // 20
        while len(cases):
            room = (
                1 if setup.one_at_a_time else max(1, min(HEAT_EPISODES, HEAT_ROWS // max(rows, widest)))
            ) - size
            if room > 0:
                heat.append(cases[:room])
                size, widest, cases = size + len(heat[-1]), max(rows, widest), cases[room:]
            if len(cases):
                yield heat
                heat, size, widest = [], 0, 0
    if heat:
        yield heat


def run_all(entries: Iterable[Cases], setup: Setup, jobs: int = 1) -> Iterator[Result]:
    if jobs == 1:
        played: Iterable[list[Result]] = (play(heat, setup) for heat in heats(entries, setup))
    else:
        import joblib

        # Kernels release the GIL, so threads do, and start at once. A user's Python needs processes.
        parallel = joblib.Parallel(
            jobs, prefer="threads" if setup.compiled else "processes", return_as="generator"
        )
        played = parallel(joblib.delayed(play)(heat, setup) for heat in heats(entries, setup))
    for results in played:
        yield from results
