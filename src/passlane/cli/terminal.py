"""Printing: users' text as plain text, and progress on long work."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any, TextIO, TypeVar

from passlane.simulator.errors import printable

T = TypeVar("T")
QUIET_START = 1.0  # s of work before any progress is shown
LOG_EVERY = 10.0  # s between lines when standard error is not a terminal


def say(text: str = "", file: Any = None) -> None:
    file = file or sys.stdout
    encoding = file.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=file)


@contextmanager
def reserved_stdout() -> Iterator[TextIO]:
    """Standard output for the caller alone: what a policy or its workers print goes to standard error."""
    out = sys.stdout
    with ExitStack() as stack:
        if out is sys.__stdout__:  # child processes and C libraries write to the descriptor
            sys.stdout.flush()
            out = stack.enter_context(os.fdopen(os.dup(1), "w"))
            stack.callback(os.dup2, out.fileno(), 1)
            os.dup2(2, 1)
        stack.enter_context(redirect_stdout(sys.stderr))
        yield out


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], file: Any = None) -> None:
    cells = [list(header), *([printable(cell).replace("\n", " ") for cell in row] for row in rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip(), file)


def with_progress(items: Iterable[T], total: int, what: str, bar: bool = True) -> Iterator[T]:
    """Progress goes to standard error: a bar on a terminal, and otherwise a line now and then."""
    start = time.monotonic()
    live = bar and sys.stderr.isatty()
    due, progress = start + (QUIET_START if live else LOG_EVERY / 4), None
    try:
        for done, item in enumerate(items, 1):
            yield item
            if (now := time.monotonic()) < due or done >= total:
                continue
            due = now + (0.1 if live else LOG_EVERY)
            if not live:
                say(f"{what}: {done:,} of {total:,} ({done / total:.0%})", sys.stderr)
                continue
            if progress is None:
                from rich.console import Console
                from rich.progress import Progress

                progress = Progress(
                    console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
                )
                task = progress.add_task(what, total=total)
                progress.start()
            progress.update(task, completed=done)
    finally:
        if progress:
            progress.stop()
