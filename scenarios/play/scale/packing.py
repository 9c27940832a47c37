"""A heat's results as bytes, for the way back from a worker and for the journal: compressed JSON."""

import json
import zlib
from base64 import b64decode, b64encode
from typing import NamedTuple

import numpy as np

from passlane.decision.chart import Chart
from passlane.decision.reasons import Transition
from passlane.scenarios.judge.result import Result
from passlane.scenarios.play.encounters import blank_encounters
from passlane.scenarios.play.scale.provenance import Stamps
from passlane.simulator.records import Table

ENCOUNTER = blank_encounters(1).dtype


class Played(NamedTuple):
    results: list[Result] | bytes  # packed, if another process played them
    reads: Stamps  # the files that that process read meanwhile


def pack(results: list[Result] | bytes, chart: Chart) -> bytes:
    if isinstance(results, bytes):
        return results
    rules = {edge: rule for rule, edge in enumerate(chart.edges)}
    names = {keys: number for number, keys in enumerate({tuple(each.summary): 0 for each in results})}
    rows = [
        (
            names[tuple(result.summary)],
            list(result.summary.values()),
            [(each.time, rules[each.edge], _text(each.checks)) for each in result.transitions],
            result.states,
            None if result.outline is None else _text(result.outline),
            None if result.encounters is None else _text(result.encounters.view(float)),
        )
        for result in results
    ]
    return zlib.compress(json.dumps([list(names), rows], separators=(",", ":")).encode(), 1)


def unpack(packed: list[Result] | bytes, chart: Chart) -> list[Result]:
    if isinstance(packed, list):
        return packed
    names, rows = json.loads(zlib.decompress(packed))
    return [
        Result(
            dict(zip(names[keys], values, strict=True)),
            [Transition(time, chart.edges[rule], _table(checks, 2)) for time, rule, checks in transitions],
            states=states,
            outline=None if outline is None else _table(outline, 4),
            encounters=None if met is None else _table(met, 1).ravel().view(ENCOUNTER),
        )
        for keys, values, transitions, states, outline, met in rows
    ]


def _text(numbers: Table) -> str:
    return b64encode(numbers.astype("<f8", copy=False).tobytes()).decode()


def _table(text: str, columns: int) -> Table:
    return np.frombuffer(bytearray(b64decode(text)), "<f8").reshape(-1, columns)
