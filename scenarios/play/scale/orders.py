"""What a worker process is sent, and how it carries that out."""

import pickle
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import cloudpickle

from passlane.scenarios.describe.scenario import Cases, Scenario
from passlane.scenarios.play.heat import play
from passlane.scenarios.play.policies import Setup
from passlane.scenarios.play.scale.packing import pack
from passlane.scenarios.play.scale.provenance import (
    Stamps,
    own_modules,
    own_sources,
    package_digest,
    runs_own_code,
    take_reads,
    watch_reads,
)
from passlane.simulator.errors import InputError, describe_exception

KEPT_SCENARIOS = 256


class Orders:
    """A briefing, sent once to each process, then an order for each heat.

    `far` workers have none of the user's files. They get the user's objects by value, with whatever those
    loaded when they were imported, and the source of the user's modules for imports inside functions.
    """

    def __init__(self, setup: Setup, far: bool = False) -> None:
        self.far = far = far and runs_own_code(setup)
        self._scenario = lru_cache(KEPT_SCENARIOS)(self._pickled)
        self.briefing = pickle.dumps((package_digest(), own_sources() if far else {}, self._pickled(setup)))

    def of(self, heat: Sequence[Cases]) -> bytes:
        return pickle.dumps([(self._scenario(cases.scenario), cases.seeds, cases.values) for cases in heat])

    def _pickled(self, thing: Setup | Scenario) -> bytes:
        before = cloudpickle.list_registry_pickle_by_value()
        modules = {each for each in own_modules().values() if each.__name__ not in before} if self.far else ()
        try:
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            return cloudpickle.dumps(thing)
        except Exception:
            pass  # a module's lock or open file cannot travel, but importing the module makes another
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
        try:
            return cloudpickle.dumps(thing)
        except Exception as error:
            raise InputError(f"your policy, guard or metric cannot be sent to a worker: {error}") from error


class Player:
    """The worker's side."""

    def __init__(self, briefing: bytes, folder: str | None) -> None:
        digest, sources, setup = pickle.loads(briefing)
        if digest != package_digest():
            raise InputError("a worker has a different Passlane from this one; install the same on each")
        if folder:
            sys.path.insert(0, root := mkdtemp(dir=folder))
            for place, source in sources.items():
                Path(root, place).parent.mkdir(parents=True, exist_ok=True)
                Path(root, place).write_bytes(source)
        watch_reads()
        self.setup = _loaded(setup)

    def play(self, order: bytes) -> tuple[bytes, Stamps]:
        heat = [Cases(_loaded(scenario), seeds, values) for scenario, seeds, values in pickle.loads(order)]
        return pack(play(heat, self.setup), self.setup.logic.chart), take_reads()


@lru_cache(KEPT_SCENARIOS)
def _loaded(pickled: bytes) -> Any:
    try:
        return pickle.loads(pickled)
    except (Exception, SystemExit) as error:
        cause = describe_exception(error)
        raise InputError(f"a worker cannot load your policy, guard or metric: {cause}") from None
