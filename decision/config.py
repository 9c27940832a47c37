"""The decision stack's thresholds. A configuration file changes any of them by name."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from passlane.simulator.documents import Strict, read_document
from passlane.simulator.records import Table
from passlane.simulator.units import Quantity

Seconds = Annotated[float, Quantity("s", 0, 120)]
Metres = Annotated[float, Quantity("m", 0, 200)]
Speed = Annotated[float, Quantity("m/s", 0, 100)]
Acceleration = Annotated[float, Quantity("m/s²", 0.1, 10)]
Jerk = Annotated[float, Quantity("m/s³", 0.5, 100)]
Gain = Annotated[float, Quantity("1/s", 0, 5)]
Share = Annotated[float, Quantity("", 0, 1)]


def _(default: float | str, description: str) -> Any:
    return Field(default, description=description)


class Config(Strict):
    version: Annotated[int, Field(ge=1, le=1)] = _(1, "The format of this file.")

    speed_share: Annotated[float, Quantity("", 0.1, 1)] = _(1.0, "Cruising speed, as a share of the limit.")
    top_speed: Speed = _(100.0, "Cruising speed where the limit allows more.")
    time_gap: Seconds = _(1.5, "Following distance, in time.")
    standstill_gap: Metres = _(3.0, "Following distance at rest.")
    steering_gap: Metres = _(8.0, "The same behind something that it may have to steer round.")
    acceleration: Acceleration = _(1.8, "Ordinary acceleration.")
    braking: Acceleration = _(2.0, "Ordinary braking.")
    max_braking: Acceleration = _(3.5, "The hardest braking outside an emergency.")
    jerk: Jerk = _(2.5, "The limit on jerk outside an emergency.")
    speed_gain: Gain = _(1.0, "Acceleration per m/s of speed error.")
    coasting: Acceleration = _(0.3, "Slowing that takes no brake. The pedals switch here.")
    pedal_hysteresis: Acceleration = _(0.1, "How far past that point the demand must go to switch pedals.")

    sideways_speed: Annotated[float, Quantity("m/s", 0.5, 4)] = _(1.8, "Top sideways speed in a lane change.")
    sideways_acceleration: Acceleration = _(2.0, "Top sideways acceleration in a lane change.")
    sideways_jerk: Jerk = _(5.0, "The limit on sideways jerk.")
    dead_band: Metres = _(0.02, "Lateral error that the steering ignores.")
    gentle_gain: Gain = _(0.6, "Sideways speed per metre of a small lateral error.")
    quick_gain: Gain = _(1.15, "The same for an error of a metre or more.")
    integral_gain: Gain = _(0.02, "Sideways speed per metre-second of lasting error.")

    warning_braking: Acceleration = _(2.8, "The collision warning sounds when this much braking is needed.")
    calm_time: Seconds = _(1.0, "An emergency ends once all has been calm this long.")
    side_clearance: Metres = _(0.3, "Anything nearer than this to its side is in its path.")
    cyclist_clearance: Metres = _(1.0, "The same for a cyclist.")
    crossing_margin: Seconds = _(1.5, "It goes ahead of somebody crossing only with this much to spare.")
    stop_sign_wait: Seconds = _(1.0, "How long it stands at a stop sign.")
    crosswalk_patience: Seconds = _(5.0, "How long it waits for somebody who only stands at a crosswalk.")

    predictor: str = _("switching", "What foresees who will cross. Any other predictor is slower.")

    want_probability: Share = _(0.5, "The driver wants to pass from this probability.")
    want_hysteresis: Share = _(0.15, "How far the probability must then fall for the wish to end.")
    min_speed_gain: Speed = _(1.0, "A pass must gain this much speed.")
    pass_acceleration: Acceleration = _(2.0, "Acceleration while passing.")
    closing_up: Seconds = _(0.7, "How much nearer it follows while preparing to pass, down to 0.6 s.")
    anticipation: Seconds = _(5.0, "It prepares for a gap this long before the gap opens.")
    signal_time: Seconds = _(0.5, "It indicates this long before pulling out.")
    oncoming_margin: Seconds = _(1.5, "Time to spare before an oncoming vehicle, to start a pass.")
    abort_margin: Seconds = _(1.0, "Time to spare below which it gives a pass up.")
    commit_time: Seconds = _(9.0, "It can finish or abort a pass of one vehicle within this time.")
    merge_time_gap: Seconds = _(0.8, "The gap that it leaves to others when it enters a lane.")
    closing_time: Seconds = _(7.0, "A faster vehicle behind must be this far from catching up.")
    return_horizon: Seconds = _(9.0, "It moves back to a one-way lane that stays free this long.")
    prepare_timeout: Seconds = _(15.0, "It prepares no longer than this.")
    pass_timeout: Annotated[float, Quantity("s", 1, 120)] = _(28.0, "No pass lasts longer than this.")
    rest_time: Seconds = _(1.5, "The pause between one manoeuvre and the next.")

    def packed(self) -> Table:
        """One row, for the kernels."""
        values = {name: value for name, value in self if not isinstance(value, str)}
        return np.array([tuple(values.values())], [(name, np.float64) for name in values])


def load_config(source: str | Path | Config | None) -> Config:
    if source is None or isinstance(source, Config):
        return source or Config()
    document = read_document(source)
    return document.validate(Config, document.data or {})
