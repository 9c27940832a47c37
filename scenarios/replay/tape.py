"""Saving an episode as it is played: what the window would be handed at each tick."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from passlane.scenarios.judge.result import Result
from passlane.scenarios.play.frames import frames_of
from passlane.scenarios.play.heat import Heat
from passlane.scenarios.replay import format as saved
from passlane.simulator.records import Table
from passlane.simulator.state import KINDS
from passlane.simulator.view.frame import Frame


class Tape:
    """Of a heat of one episode."""

    def __init__(self, heat: Heat) -> None:
        self.heat = heat
        self.rows: dict[str, list[Any]] = defaultdict(list)
        self.texts: dict[str, int] = {}

    def watch(self, ticks: Iterator[int]) -> Iterator[int]:
        for tick, frame in enumerate(frames_of(self.heat, ticks)):
            saved.check_size(tick + 1, len(frame.actors))
            self._add(frame)
            yield tick

    def _add(self, frame: Frame) -> None:
        self.last = frame
        for name in saved.ACTORS:
            source = frame.actors["walk"] if name == "lying" else frame.actors
            self.rows[f"actors.{name}"].append(source[name].tobytes())
        if frame.dashboard:
            for name in saved.DASHBOARD:
                value = getattr(frame.dashboard, name)
                self.rows[f"dashboard.{name}"].append(
                    self.texts.setdefault(value, len(self.texts)) if name in saved.TEXTS else value
                )
            self.rows["plan"].append(frame.path)

    def save(self, path: str | Path, result: Result) -> None:
        frame, board = self.last, self.last.dashboard
        header = saved.Header(
            scenario=frame.title,
            seed=result.summary["seed"],
            summary=result.summary,
            step=float(self.heat.engine.worlds["step"][0]),
            road=saved.SavedRoad(**{name: frame.road[name].item() for name in saved.SavedRoad.model_fields}),
            names=list(frame.names),
            kinds=list(KINDS),
            ending=frame.ending,
            crashed=frame.crashed,
            states=list(board.states if board else ()),
            transitions=list(board.transitions if board else ()),
            texts=list(self.texts),
        )
        columns = {f"sections.{name}": frame.sections[name] for name in saved.SECTIONS}
        for name, column in saved.ACTORS.items():
            played = (frame.actors["walk"] if name == "lying" else frame.actors)[name]
            values = np.frombuffer(b"".join(self.rows[f"actors.{name}"]), played.dtype)
            columns[f"actors.{name}"] = _packed(values.reshape(-1, len(played)), column, saved.FINE)
        if board:
            for name, column in saved.DASHBOARD.items():
                values = np.nan_to_num(self.rows[f"dashboard.{name}"], nan=-1)
                columns[f"dashboard.{name}"] = values.astype(column.kind)
            for (name, column), values in zip(
                saved.PLAN.items(), np.array(self.rows["plan"]).transpose(2, 0, 1), strict=True
            ):
                columns[f"plan.{name}"] = _packed(values, column, saved.COARSE)
        saved.write_episode(path, header, columns)


def _packed(values: Table, column: saved.Column, grain: float) -> Table:
    """Stored actor by actor, since one actor's next value is much like its last."""
    rounded = np.rint(values / grain) * grain if values.dtype.kind == "f" else values
    return np.asfortranarray(rounded, column.kind)
