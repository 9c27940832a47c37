"""Printing: users' text as plain text, and progress on long work."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from passlane.simulator.errors import printable

T = TypeVar("T")
QUIET_START = 1.0  # s of work before any progress is shown
LOG_EVERY = 10.0  # s between lines when standard error is not a terminal


def say(text: str = "", file: Any = None) -> None:
    file = file or sys.stdout
    print(
        printable(text).encode(file.encoding or "utf-8", "backslashreplace").decode(file.encoding or "utf-8"),
        file=file,
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(header), *([printable(cell).replace("\n", " ") for cell in row] for row in rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    for row in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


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
