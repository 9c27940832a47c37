"""JUnit XML, with one testcase for each episode."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, SubElement, tostring

from passlane.scenarios.judge.suite import Episode
from passlane.simulator.errors import printable
from passlane.simulator.files import replacing


class JUnit:
    """Cases are spooled to a file, since the header has to give their totals first."""

    def __init__(self, spool: IO[str], flags: Sequence[str]) -> None:
        self.spool, self.flags, self.counts = spool, flags, Counter[str]()

    def add(self, episode: Episode, changes_fail: bool) -> None:
        summary = episode.summary
        problems = [*summary["failures"]] if episode.failed else []
        if episode.change and changes_fail:
            problems.append(f"baseline: {episode.change}")
        if problems:
            self.write(
                episode.member.label,
                episode.name,
                "failure",
                problems,
                episode.command("explain", self.flags),
            )
        elif episode.excused:
            self.write(
                episode.member.label,
                episode.name,
                "skipped",
                [f"known failure: {summary['known_failure']}", *summary["failures"]],
            )
        else:
            self.write(episode.member.label, episode.name)

    def write(
        self, scenario: str, name: str, outcome: str = "", messages: Sequence[str] = (), command: str = ""
    ) -> None:
        case = Element("testcase", classname=printable(scenario), name=printable(name))
        if outcome:
            note = SubElement(case, outcome, message=printable("; ".join(messages)))
            note.text = printable("\n".join([*messages, command]))
        self.counts.update(["tests", outcome])
        self.spool.write(f"    {tostring(case, encoding='unicode')}\n")


@contextmanager
def writing_junit(path: str | Path, flags: Sequence[str]) -> Iterator[JUnit]:
    with (
        replacing(path) as scratch,
        tempfile.TemporaryFile("w+", encoding="utf-8", dir=scratch.parent) as spool,
    ):
        yield (junit := JUnit(spool, flags))
        tests, failures, skipped = (junit.counts[name] for name in ("tests", "failure", "skipped"))
        totals = f'tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}"'
        spool.seek(0)
        with scratch.open("w", encoding="utf-8") as file:
            file.write('<?xml version="1.0" encoding="utf-8"?>\n')
            file.write(f'<testsuites {totals}>\n  <testsuite name="passlane" {totals}>\n')
            shutil.copyfileobj(spool, file)
            file.write("  </testsuite>\n</testsuites>\n")
