"""Baseline files: JSON with a few lines for each episode, so that a diff shows what changed."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, FiniteFloat

from passlane.scenarios.judge.result import Result
from passlane.simulator.documents import Document, Strict
from passlane.simulator.errors import InputError
from passlane.simulator.files import replacing

FORMAT, VERSION = "passlane-baseline", 1
MAX_BYTES = 500_000_000
COUNTS = (
    "at_fault_collisions",
    "collisions",
    "red_lights_run",
    "stop_signs_run",
    "solid_lines_crossed",
    "emergencies",
    "overtakes",
    "aborted_overtakes",
)
AMOUNTS = ("duration", "distance", "min_ttc", "min_gap")


class Behaviour(Strict):
    """What one episode did. Counts that are zero and amounts that are infinite are left out."""

    passed: bool
    ended_by: str
    numbers: dict[str, FiniteFloat]
    states: list[tuple[FiniteFloat, str]]  # each with the time at which it was entered
    path: Annotated[
        list[tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]], Field(min_length=1)
    ]  # time, s, d, speed


class BaselineFile(Strict):
    format: Literal["passlane-baseline"]
    version: int
    episodes: dict[str, dict[str, Any]]


def behaviour_of(result: Result) -> Behaviour:
    summary = result.summary
    assert result.outline is not None, "play it with an outlined Setup"
    numbers = {name: summary[name] for name in COUNTS if summary[name]}
    numbers |= {name: round(summary[name], 2) for name in AMOUNTS if summary[name] is not None}
    times = [0.0, *(round(transition.time, 3) for transition in result.transitions)]
    return Behaviour.model_construct(
        passed=summary["passed"],
        ended_by=summary["ended_by"],
        numbers=numbers,
        states=list(zip(times, result.states or [], strict=False)),
        path=(result.outline.round(2) + 0.0).tolist(),
    )


class Baseline:
    """Episodes by name. Each is checked when it is taken, so a large file costs little more than its text."""

    def __init__(self, path: str | Path) -> None:
        self.path = path
        try:
            if Path(path).stat().st_size > MAX_BYTES:
                raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
            written = json.loads(Path(path).read_bytes())
        except FileNotFoundError:
            raise InputError(f"{path}: there is no such baseline; make it with --update-baseline") from None
        except OSError as error:
            raise InputError(f"{path}: cannot read: {error.strerror}") from error
        except json.JSONDecodeError as error:
            hint = "; it holds merge conflict markers" if "\n<<<<<<<" in error.doc else ""
            raise InputError(
                f"{path}, line {error.lineno}: not a Passlane baseline: {error.msg}{hint}"
            ) from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: not a Passlane baseline: {error}") from None
        if not isinstance(written, dict) or written.get("format") != FORMAT:
            raise InputError(f'{path}: not a Passlane baseline: it lacks "format": "{FORMAT}"')
        if written.get("version") != VERSION:
            raise InputError(
                f"{path}: its format is version {written.get('version')}, and this Passlane reads {VERSION}"
            )
        self.untaken = Document(str(path), written).validate(BaselineFile).episodes

    def take(self, name: str) -> Behaviour | None:
        written = self.untaken.pop(name, None)
        return None if written is None else Document(f"{self.path}: {name}", written).validate(Behaviour)


@contextmanager
def writing_baseline(path: str | Path) -> Iterator[Callable[[str, Behaviour], None]]:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f'{{"format": "{FORMAT}", "version": {VERSION}, "episodes": {{')
        separator = ""

        def add(name: str, behaviour: Behaviour) -> None:
            nonlocal separator
            outcome = json.dumps({key: getattr(behaviour, key) for key in ("passed", "ended_by", "numbers")})
            states, path_ = (
                json.dumps(rows, separators=(",", ":")) for rows in (behaviour.states, behaviour.path)
            )
            file.write(f"{separator}\n{json.dumps(name)}: {{\n  {outcome[1:-1]},\n")
            file.write(f'  "states": {states},\n  "path": {path_}\n}}')
            separator = ","
            if file.tell() > MAX_BYTES:
                raise InputError(
                    f"{path}: over the limit of {MAX_BYTES:,} bytes; keep fewer episodes in a baseline"
                )

        yield add
        file.write("\n}}\n")
