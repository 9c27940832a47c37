"""The ghost car: where the ego was in a baseline, or in another saved episode."""

import math
import re
import zipfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator

from passlane.scenarios.judge.baseline import Baseline
from passlane.scenarios.judge.suite import setting
from passlane.scenarios.replay.episode import SavedEpisode
from passlane.scenarios.replay.format import FAR, Header
from passlane.simulator.errors import InputError, suggestion
from passlane.simulator.layout import poses
from passlane.simulator.records import Table
from passlane.simulator.state import EGO
from passlane.simulator.view.frame import Ghost

SIDEWAYS = ("overtake.pull_out", "overtake.return", "overtake.abort")
CREEPING = 1.0  # m/s; below it the direction of motion says little about the heading


class GhostRun:
    """`path` has rows of time, s, d and speed, which may be seconds apart."""

    def __init__(self, name: str, path: Table, states: list[tuple[float, str]]) -> None:
        self.name, self.states, self.end = name, states, float(path[-1, 0])
        time, s, d, speed = (path if len(path) > 1 else path + np.outer([0, 1], [1, 0, 0, 0])).T
        # A slope over three times a neighbouring stretch's mean would make it overshoot and roll back.
        mean = np.maximum(np.diff(s) / np.diff(time), 0)
        steepest = 3 * np.minimum(np.append(mean, np.inf), np.append(np.inf, mean))
        self.s, self.d = CubicHermiteSpline(time, s, np.minimum(speed, steepest)), _offsets(time, d, states)

    def at(self, time: float, sections: Table) -> Ghost:
        """Once its episode is over, it stays where that ended."""
        now = np.clip([time], self.s.x[0], self.end)
        s, d = self.s(now), self.d(now)
        x, y, heading = (float(each[0]) for each in poses(sections, s, d))
        yaw = math.atan2(self.d(now, 1)[0], max(self.s(now, 1)[0], CREEPING))
        name = self.name if time <= self.end + 1e-6 else f"{self.name} (ended)"
        return Ghost(name, float(s[0]), x, y, heading + yaw)


def _offsets(times: Table, d: Table, states: list[tuple[float, str]]) -> PchipInterpolator:
    """A lane change begins when its state does, not at the point before that."""
    knots = dict(zip(times.tolist(), d.tolist(), strict=True))
    steady_since = 0.0
    for (_, before), (time, state) in pairwise(states):
        if before in SIDEWAYS:
            steady_since = time
        elif state in SIDEWAYS and times[0] < time < times[-1]:
            last = times.searchsorted(time) - 1
            if times[last] >= steady_since:
                knots.setdefault(time, d[last])
    return PchipInterpolator(*np.array(sorted(knots.items())).T)


def load_ghost(path: Path, episode: SavedEpisode, name: str | None = None) -> GhostRun:
    """`name` picks an episode of a baseline. Without it, the one that matches is taken."""
    if zipfile.is_zipfile(path):
        if name:
            raise InputError(f"{path}: it is one saved episode, so --episode has nothing to pick from")
        other = SavedEpisode(path)
        columns = (other.columns[f"actors.{field}"][:, EGO] for field in ("s", "d", "speed"))
        return GhostRun(path.stem, np.column_stack([other.times, *columns]), other.states)
    baseline = Baseline(path)
    names = list(baseline.untaken)
    name = name or _matching(path, names, episode.header)
    if (behaviour := baseline.take(name)) is None:
        raise InputError(f"{path}: it has no episode '{name}'; {suggestion(name, names)}")
    points = np.array(behaviour.path)
    if (np.diff(points[:, 0]) <= 0).any() or abs(points).max() > FAR:
        raise InputError(f"{path}: {name}: path: its times must rise, and its numbers stay below {FAR:g}")
    return GhostRun("baseline", points, behaviour.states)


def _matching(path: Path, names: list[str], header: Header) -> str:
    """A name has only the parameters that the suite swept, and the episode does not know which those were."""
    parameters = header.summary.get("parameters")
    settings = [setting(*each) for each in parameters.items()] if isinstance(parameters, dict) else []
    point = "|".join(re.escape(f"{each}, ") for each in settings)
    pattern = re.compile(rf"{re.escape(header.scenario)}( \[.*\])? \(({point})*seed {header.seed}\)", re.S)
    found = [name for name in names if pattern.fullmatch(name)]
    if len(found) == 1:
        return found[0]
    near = found or [name for name in names if name.startswith(header.scenario)] or names
    wanted = f"{header.scenario} ({', '.join([*settings, f'seed {header.seed}'])})"
    raise InputError(
        f"{path}: {'several episodes match' if found else 'no episode matches'} {wanted}"
        + (f"; pick one with --episode, such as {', '.join(map(repr, near[:3]))}" if near else "")
    )
