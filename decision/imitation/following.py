"""Fit a driver's following style: the settings with which the car, put in their place, keeps their gaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.optimize import least_squares

from passlane.decision.config import Config
from passlane.decision.imitation.following_replay import STEP, Moment, replay
from passlane.decision.imitation.following_sheets import Stretch, stretches_from
from passlane.decision.mind import Mind, Scene
from passlane.decision.model import Style
from passlane.perception.tracks import Senses, Track
from passlane.simulator.records import Table, table
from passlane.simulator.road import DRY_GRIP, Road

__all__ = ["Stretch", "StyleFit", "drive_like", "fit_following", "fit_style", "stretches_from"]

# How far drivers differ in each setting, as the standard deviation of its logarithm.
SPREAD = {"time_gap": 0.5, "standstill_gap": 0.4, "acceleration": 0.25, "braking": 0.25}
MEMORY = 5.0  # s of driving that count as one independent observation
WINDOW = 60.0  # s for which the car drives before it is put back where the driver was
SHORTEST = 2.0  # s of unbroken driving that are of any use
MOST_REPLAYED = 3600.0  # s of driving that are replayed, spread over all that there is
LEAST_ERROR = 0.2  # m; no fit is believed to be better than this
SPEED_WEIGHT = 2.0  # m of gap error that count as much as 1 m/s of speed error with no leader
NEW_LEADER = 3.0  # m of jump in the gap that the speeds do not explain
FREE_HEADWAY = 5.0  # s behind a leader from which a driver chooses their own speed
STEADY = 0.15  # m/s²
LEAST_CRUISING = 5.0  # s of it that show a desired speed
NOTICEABLE = 0.01  # a smaller relative change leaves a setting alone


def _bounds(name: str) -> tuple[float, float]:
    quantity = get_args(get_args(Style.model_fields[name].annotation)[0])[1]
    return quantity.low, quantity.high


BOUNDS = {name: _bounds(name) for name in Style.model_fields}


@dataclass(frozen=True)
class StyleFit:
    style: Style
    figures: dict[str, Any]  # for the model's card


class Replayed(NamedTuple):
    gap: Table
    speed: Table


def fit_style(stretches: Sequence[Stretch], start: Style | None = None) -> Style:
    """What the driving says nothing about stays as it is in `start`."""
    return fit_following(stretches, start).style


def fit_following(stretches: Sequence[Stretch], start: Style | None = None) -> StyleFit:
    """The style, and figures on how it fits the driving that it was fitted to."""
    start = start or Style()
    windows = [window for stretch in stretches for window in _windows(stretch)]
    if not windows:
        return StyleFit(start, {"seconds": 0.0})
    seconds = STEP * sum(map(len, windows))
    kept = np.linspace(0, len(windows), int(len(windows) * min(1, MOST_REPLAYED / seconds)), endpoint=False)
    moments = np.concatenate([windows[int(i)] for i in kept], dtype=windows[0].dtype)

    found = _desired_speed(moments)
    found |= _controls(moments, _config(start))
    limited = {name: round(float(np.clip(value, *BOUNDS[name])), 3) for name, value in found.items()}
    style = Style(**start.model_dump(exclude_none=True) | limited)
    figures: dict[str, Any] = {
        "seconds": round(seconds, 1),
        "fitted": list(limited),
        "at_safety_limit": [name for name, value in limited.items() if value in BOUNDS[name]],
    }
    if (led := ~np.isnan(moments["gap"])).any():
        for name, each in ("gap_rmse_before", start), ("gap_rmse", style):
            errors = _replay(moments, _config(each).packed()).gap - moments["gap"]
            figures[name] = round(_rms(errors[led]), 2)
    return StyleFit(style, figures)


def drive_like(style: Style, stretch: Stretch) -> Replayed:
    """The car's gaps and speeds at a stretch's times, if it starts where the driver did and is left alone."""
    time, moments = _resample(stretch)
    config = _config(style)
    moments["acceleration"] = 0.0  # the driver's is measured from what they do next
    moments["cruise_speed"] = np.fmin(config.top_speed, config.speed_share * moments["speed_limit"])
    return Replayed(*(np.interp(stretch.time, time, series) for series in _replay(moments, config.packed())))


def _config(style: Style) -> Config:
    return Config().model_copy(update=style.model_dump(exclude_none=True))


def _rms(errors: Table) -> float:
    return float(np.sqrt(np.mean(errors * errors)))


def _replay(moments: Table, config: Table) -> Replayed:
    road, me, leader, mind, scene = (table(record, 1) for record in (Road, Senses, Track, Mind, Scene))
    road["grip"] = DRY_GRIP
    replayed = Replayed(np.empty(len(moments)), np.empty(len(moments)))
    replay(moments, road, me, leader, mind, scene, config, *replayed)
    return replayed


def _resample(stretch: Stretch) -> tuple[Table, Table]:
    """Times a step apart and their moments, with a restart wherever the leader comes, goes or changes."""
    time = stretch.time[0] + STEP * np.arange(round((stretch.time[-1] - stretch.time[0]) / STEP) + 1)
    moments = table(Moment, len(time))
    moments["speed"] = np.maximum(0, np.interp(time, stretch.time, stretch.speed))
    moments["acceleration"] = _slope(moments["speed"])
    limits = stretch.speed_limit
    moments["speed_limit"] = np.nan if limits is None else np.interp(time, stretch.time, limits)

    opening = stretch.leader_speed - stretch.speed
    jump = np.diff(stretch.gap) - 0.5 * (opening[1:] + opening[:-1]) * np.diff(stretch.time)
    changes = 1 + np.flatnonzero((abs(jump) > NEW_LEADER) | np.diff(np.isnan(stretch.gap + opening)))
    for rows, steps in zip(
        np.split(np.arange(len(stretch.time)), changes),
        np.split(np.arange(len(time)), np.searchsorted(time, stretch.time[changes] - 1e-6)),
        strict=True,
    ):
        if len(steps):
            speed = np.maximum(0, np.interp(time[steps], stretch.time[rows], stretch.leader_speed[rows]))
            gap = np.interp(time[steps], stretch.time[rows], stretch.gap[rows])
            moments["gap"][steps] = np.where(np.isnan(speed), np.nan, gap)
            moments["leader_speed"][steps], moments["leader_acceleration"][steps] = speed, _slope(speed)
            moments["restart"][steps[0]] = True
    return time, moments


def _slope(speed: Table) -> Table:
    """Acceleration over four steps, which evens out the noise in measured speeds."""
    padded = np.pad(speed, 2, "edge")
    return np.asarray((padded[4:] - padded[:-4]) / (4 * STEP))


def _windows(stretch: Stretch) -> Iterator[Table]:
    if len(stretch.time) < 2:
        return
    moments = _resample(stretch)[1]
    for piece in np.split(moments, np.flatnonzero(moments["restart"])[1:]):
        if STEP * len(piece) >= SHORTEST:
            for window in np.array_split(piece, max(1, round(STEP * len(piece) / WINDOW))):
                window["restart"][0] = True
                yield window


def _desired_speed(moments: Table) -> dict[str, float]:
    """The speed that the driver holds on a free road, if they showed one. Sets the moments' cruising speed.

    That speed is not bounded here: a car held to the limit would blame a speeder's gaps on the wrong setting.
    """
    free = ~(moments["gap"] < FREE_HEADWAY * moments["speed"])
    steady = abs(uniform_filter1d(moments["acceleration"], round(2 / STEP))) < STEADY
    cruising = free & steady & (moments["speed"] > BOUNDS["top_speed"][0])
    posted, found = ~np.isnan(moments["speed_limit"]), {}
    scale = np.where(posted, moments["speed_limit"], 1.0)
    shown = moments["speed"] / scale
    for name, rows in ("top_speed", ~posted), ("speed_share", posted):
        if not rows.any():
            continue
        # Without one, the car must be free to catch up with a leader, but not to race off alone.
        desired = np.where(free[rows], shown[rows].max(), np.inf)
        if STEP * np.sum(cruising & rows) >= LEAST_CRUISING:
            held = np.median(shown[cruising & rows])
            # Somebody who often went faster was held back by something, such as a bend or a queue.
            if np.quantile(shown[rows], 0.9) < 1.15 * held:
                desired = found[name] = held
        moments["cruise_speed"][rows] = desired * scale[rows]
    return found


def _controls(moments: Table, start: Config) -> dict[str, float]:
    """The most probable settings, given a log-normal prior about `start` and errors of unknown size."""
    config, led = start.packed(), ~np.isnan(moments["gap"])
    prior, spread = np.log([getattr(start, name) for name in SPREAD]), np.array(list(SPREAD.values()))
    low, high = (np.log([BOUNDS[name] for name in SPREAD]).T - prior) / spread
    every = round(0.5 / STEP)

    def settings(deviations: Table) -> Table:
        return np.exp(prior + spread * deviations)

    def errors(deviations: Table) -> Table:
        for name, value in zip(SPREAD, settings(deviations), strict=True):
            config[name] = value
        gap, speed = _replay(moments, config)
        return np.where(led, gap - moments["gap"], SPEED_WEIGHT * (speed - moments["speed"]))[::every]

    def residuals(deviations: Table, weight: float) -> Table:
        return np.concatenate([weight * errors(deviations), deviations])

    def jacobian(deviations: Table, weight: float) -> Table:
        # Wide steps, to see past the ripples that switching pedals leaves in the errors.
        steps = 0.1 * np.eye(len(deviations))
        return np.transpose(
            [(residuals(deviations + h, weight) - residuals(deviations - h, weight)) / 0.2 for h in steps]
        )

    deviations = np.clip(0.0, low + 0.01, high - 0.01)
    for _ in range(3):
        weight = np.sqrt(every * STEP / MEMORY) / max(_rms(errors(deviations)), LEAST_ERROR)
        deviations = least_squares(
            residuals, deviations, jacobian, (low, high), "dogbox", 1e-5, 1e-3, max_nfev=15, args=(weight,)
        ).x
    moved = abs(spread * deviations) > NOTICEABLE
    return {name: value for name, value, m in zip(SPREAD, settings(deviations), moved, strict=True) if m}
