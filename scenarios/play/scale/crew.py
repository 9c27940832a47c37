"""Processes that play heats, for --jobs and under each Dask worker.

Each has its own pipes and one heat at a time. So when one dies it is known which heat it had, and the others
go on, where a library's pool would fail every task in hand. A Dask worker may not start such a pool at all.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

from passlane.simulator.errors import InputError

# Ctrl-C reaches the parent too, which stops them.
START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]; "
    f"import {__name__} as crew; crew.serve()"
)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
KEPT_CREWS = 4  # on a Dask worker, for campaigns that share it or were cut short
_crews: dict[str, "Crew"] = {}
_hiring = threading.Lock()


class Died(Exception):
    """The process ended with a heat in hand. The message says how."""


class Crew:
    """It grows to one process for each thread that calls `play` at once.

    `folder` is for the user's modules, on a machine that lacks them.
    """

    def __init__(self, briefing: bytes, folder: str | None = None) -> None:
        self.briefing, self.closed = briefing, False
        self.scratch = TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) if folder else None
        self.idle: list[subprocess.Popen[bytes]] = []
        self.alive: set[subprocess.Popen[bytes]] = set()
        self.lock = threading.Lock()

    def play(self, order: bytes) -> Any:
        with self.lock:
            if self.closed:
                raise Died("stopped")
            while self.idle and self.idle[-1].poll() is not None:  # no heat is to blame for these
                self._dismiss(self.idle.pop())
            briefing = None if self.idle else (self.briefing, self.scratch and self.scratch.name)
            process = self.idle.pop() if self.idle else self._start()
        assert process.stdin and process.stdout
        try:
            pickle.dump((briefing, order), process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self._dismiss(process)
            raise Died(signal.strsignal(-status) if status < 0 else f"exit status {status}") from None
        if isinstance(reply, Exception):
            self._dismiss(process)
            raise reply
        with self.lock:
            self.idle.append(process)
        return reply

    def close(self) -> None:
        with self.lock:
            self.closed = True
            for process in list(self.alive):
                process.kill()
            while self.idle:
                self._dismiss(self.idle.pop())
        if self.scratch:
            self.scratch.cleanup()

    def _start(self) -> subprocess.Popen[bytes]:
        command, pipe = [sys.executable, "-c", START, *map(str, sys.path)], subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=ONE_THREAD | dict(os.environ))
        self.alive.add(process)
        return process

    def _dismiss(self, process: subprocess.Popen[bytes]) -> int:
        with suppress(OSError), process:  # closes its pipes, which ends it
            self.alive.discard(process)
        return process.wait()


def crew_of(campaign: str, briefing: bytes, folder: str) -> Crew:
    with _hiring:
        _crews[campaign] = _crews.pop(campaign) if campaign in _crews else Crew(briefing, folder)
        for name, crew in list(_crews.items())[:-KEPT_CREWS]:
            if len(crew.idle) == len(crew.alive):
                disband(name)
        return _crews[campaign]


def disband(campaign: str) -> None:
    if crew := _crews.pop(campaign, None):
        crew.close()


def serve() -> None:
    """The life of a worker process."""
    # The pipes are ours alone: what a policy prints goes to standard error.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    messages = SimpleQueue[Any]()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(inbox))
        os._exit(0)  # the parent has gone, so stop even in the middle of a heat

    threading.Thread(target=listen, daemon=True).start()
    while True:
        briefing, order = messages.get()
        try:
            if briefing:
                from passlane.scenarios.play.scale.orders import Player

                player = Player(*briefing)
            reply: Any = player.play(order)
        except InputError as error:
            reply = InputError(str(error))
        except Exception:
            reply = RuntimeError(f"in a worker:\n{traceback.format_exc()}")
        with suppress(BrokenPipeError):
            pickle.dump(reply, outbox)
            outbox.flush()
