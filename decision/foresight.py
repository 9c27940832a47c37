"""Yielding by any predictor of perception.forecast. It runs in Python, and so is slow."""

from collections import deque

import numpy as np

import passlane.perception
from passlane.simulator.records import Table
from passlane.simulator.state import PEDESTRIAN

PAST = np.arange(-7, 1) * 0.4  # s, the instants that a predictor is shown
AHEAD = 3  # its steps: where somebody will be after these gives the sideways speed to reckon with
REACH = 120.0  # m


class Foresight:
    def __init__(self, predictor: str, size: int) -> None:
        self.predictor = passlane.perception.load_predictor(predictor)
        self.paths: list[dict[int, deque[tuple[float, float, float]]]] = [{} for _ in range(size)]

    def reset(self, worlds: Table) -> None:
        for w in worlds:
            self.paths[w] = {}

    def foresee(self, senses: Table, tracks: Table) -> None:
        """Set the `drift` of each person near enough to matter."""
        for w in np.flatnonzero(senses["running"]):
            me, seen = senses[w], tracks[w, : senses["tracks"][w]]
            seen["drift"] = 0.0
            rows = np.flatnonzero((seen["kind"] == PEDESTRIAN) & (seen["x"] > -10) & (seen["x"] < REACH))
            known, kept = self.paths[w], round(-PAST[0] / me["step"]) + 2
            self.paths[w] = {
                serial: known.get(serial) or deque(maxlen=kept) for serial in seen["serial"][rows].tolist()
            }
            if len(rows):
                history = np.array(
                    [self._history(self.paths[w][each["serial"]], me, each) for each in seen[rows]]
                )
                future = self.predictor.predict(history, samples=1)[:, 0, AHEAD - 1]
                seen["drift"][rows] = (future[:, 1] - history[:, -1, 1]) / (0.4 * AHEAD)

    @staticmethod
    def _history(path: deque[tuple[float, float, float]], me: Table, track: Table) -> Table:
        """Somebody seen only lately is taken to have come at their present velocity."""
        if not path or path[-1][0] < me["time"]:
            path.append((float(me["time"]), float(me["s"] + track["x"]), float(track["y"])))
        times, *coordinates = np.array(path).T
        wanted = me["time"] + PAST
        before = np.minimum(0.0, wanted - times[0])
        velocity = track["vx"], track["vy"]
        return np.column_stack(
            [np.interp(wanted, times, c) + v * before for c, v in zip(coordinates, velocity, strict=True)]
        )
