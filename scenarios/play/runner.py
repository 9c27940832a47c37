"""Any number of episodes: cut into heats, shared among cores, and returned in order."""

import signal
import sys
import warnings
from collections.abc import Iterable, Iterator

from passlane.scenarios.describe.scenario import Cases, Scenario, check_seed
from passlane.scenarios.judge.result import Result
from passlane.scenarios.play.heat import play
from passlane.scenarios.play.policies import Setup
from passlane.simulator.errors import InputError

HEAT_ROWS = 4000  # of actors, so that a heat stays in the processor's cache
MAX_JOBS = 1024
CAST_AT_ONCE = 4096


def consecutive(scenario: Scenario, seed: int, episodes: int) -> Iterator[Cases]:
    if episodes < 1:
        raise InputError(f"the number of episodes must be 1 or more, got {episodes}")
    start = check_seed(seed)
    end = check_seed(start + episodes - 1) + 1
    firsts = range(start, end, CAST_AT_ONCE)
    return (scenario.cast(range(first, min(first + CAST_AT_ONCE, end))) for first in firsts)


def heats(entries: Iterable[Cases], setup: Setup) -> Iterator[list[Cases]]:
    """The cut depends on the episodes alone, never on the number of workers."""
    heat: list[Cases] = []
    size = widest = 0
    for cases in entries:
        plan = cases.scenario.plan
        rows = int(plan.world["actors"][0]) + len(plan.sections) // 20
        while len(cases):
            room = max(1, min(setup.side_by_side, HEAT_ROWS // max(rows, widest))) - size
            if room > 0:
                heat.append(cases[:room])
                size, widest, cases = size + len(heat[-1]), max(rows, widest), cases[room:]
            if len(cases):
                yield heat
                heat, size, widest = [], 0, 0
    if heat:
        yield heat


def run_all(entries: Iterable[Cases], setup: Setup, jobs: int = 1) -> Iterator[Result]:
    if not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs must be from 1 to {MAX_JOBS:,}, got {jobs}")
    if jobs == 1:
        played = (play(heat, setup) for heat in heats(entries, setup))
    else:
        import joblib

        # Kernels release the GIL, so threads do, and start at once. A user's Python needs processes.
        processes = {"initializer": _start_worker, "initargs": (tuple(sys.path),), "max_nbytes": None}
        workers = {"prefer": "threads"} if setup.compiled else processes
        parallel = joblib.Parallel(jobs, return_as="generator", **workers)
        played = parallel(joblib.delayed(play)(heat, setup) for heat in heats(entries, setup))
    try:
        for results in played:
            yield from results
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib objects to a reader who stops early
            played.close()


def _start_worker(path: tuple[str, ...]) -> None:
    """joblib keeps workers until this argument changes, so they can import whatever their parent can."""
    sys.path[:] = path
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which stops them
