"""Workers on a Dask cluster."""

import logging
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from passlane.scenarios.describe.scenario import Cases
from passlane.scenarios.play.policies import Setup
from passlane.scenarios.play.scale.crew import Died
from passlane.scenarios.play.scale.orders import Orders
from passlane.scenarios.play.scale.packing import Played
from passlane.simulator.errors import InputError

TO_CONNECT = 5.0  # s to wait for the scheduler, and then for a first worker
TO_RETURN = 60.0  # s to wait for a worker once all have gone
RECOUNT = 2.0  # s


class Cluster:
    def __init__(self, address: str, setup: Setup) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                'a cluster needs Dask: in Passlane\'s folder, pip install ".[cluster]"'
            ) from None
        self.address, self.campaign, self.orders = address, uuid.uuid4().hex, Orders(setup, far=True)
        for part in "client", "batched":  # they log tracebacks of the errors that they also raise
            logging.getLogger(f"distributed.{part}").setLevel(logging.CRITICAL)
        try:
            distributed.comm.get_address_host_port(address)  # the client would hang on a malformed one
        except (ValueError, TypeError, NotImplementedError):
            raise InputError(f"'{address}' is not a scheduler's address, such as tcp://HOST:8786") from None
        try:
            self.client = distributed.Client(address, timeout=TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"{address}: cannot reach a Dask scheduler: {error}") from None
        self.threads, self.counted, self.patience = 0, 0.0, TO_CONNECT
        try:
            self.count()
        except BaseException:
            self.client.close()
            raise
        self.patience = TO_RETURN
        # Scattered data would be lost with its worker. A task is made again.
        self.briefing = self.client.submit(bytes, self.orders.briefing, pure=False)

    def count(self) -> int:
        start = time.monotonic()
        if start - self.counted > RECOUNT:
            with self._connected():
                while not (threads := sum(self.client.nthreads().values())):
                    if time.monotonic() - start > self.patience:
                        raise InputError(
                            f"{self.address}: the scheduler has had no workers for {self.patience:g} s;"
                            f" start some with `dask worker {self.address}`"
                        )
                    time.sleep(0.2)
            self.threads, self.counted = threads, time.monotonic()
        return self.threads

    def submit(self, heat: list[Cases]) -> Any:
        # A nested function travels by value, so the scheduler needs no Passlane.
        def play_heat(campaign: str, briefing: bytes, order: bytes) -> Any:
            from distributed import get_worker

            from passlane.scenarios.play.scale import crew

            try:
                return crew.crew_of(campaign, briefing, get_worker().local_directory).play(order)
            except crew.Died as death:
                return str(death)

        order = self.orders.of(heat)
        with self._connected():
            return self.client.submit(play_heat, self.campaign, self.briefing, order, pure=False)

    def collect(self, ticket: Any) -> Played:
        from distributed import KilledWorker

        reply = None
        while reply is None:
            self.count()
            try:
                with self._connected(), suppress(TimeoutError):
                    reply = ticket.result(RECOUNT)
            except KilledWorker:
                reply = "so did its Dask worker"
            except ImportError as error:
                raise InputError(f"{self.address}: install this Passlane on each worker: {error}") from None
        if isinstance(reply, str):
            raise Died(reply)
        return Played(*reply)

    def close(self) -> None:
        def disband(campaign: str) -> None:
            from passlane.scenarios.play.scale import crew

            crew.disband(campaign)

        if self.client.status == "running":
            with suppress(Exception):  # tidying must not hide why the campaign ended
                self.client.cancel([self.briefing])  # and with it, every heat in flight
                self.client.run(disband, self.campaign, on_error="ignore", callback_timeout=TO_CONNECT)
        self.client.close()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self.client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise InputError(f"{self.address}: lost the connection to the Dask scheduler") from None
