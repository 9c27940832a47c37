"""The speed controller: from a wanted acceleration to a pedal position."""

import math

from passlane.decision.config import Config
from passlane.decision.mind import Drive
from passlane.perception.tracks import Senses
from passlane.simulator.dynamics import FULL_THROTTLE
from passlane.simulator.jit import inner
from passlane.simulator.road import DRY_GRIP, clamp

HOLD = 0.25  # m/s² of braking that is left when the car comes to rest


@inner
def press(me: Senses, drive: Drive, wanted: float, jerk: float, config: Config) -> float:
    """Limit jerk, ease off into a stop, and switch between throttle and brake with hysteresis."""
    switch = config.coasting + (-config.pedal_hysteresis if drive.braking else config.pedal_hysteresis)
    drive.braking = wanted < -switch
    if not drive.braking:
        wanted = max(wanted, -config.coasting)
    if jerk <= config.jerk:
        coming = max(0.0, me.speed + 0.3 * min(0.0, me.acceleration))  # its speed once the brakes have let go
        wanted = max(wanted, -HOLD - math.sqrt(1.2 * jerk * coming))
    if me.speed == 0:
        drive.acceleration = max(drive.acceleration, -HOLD)
    drive.acceleration += clamp(wanted - drive.acceleration, -jerk * me.step, jerk * me.step)
    drive.acceleration = clamp(drive.acceleration, -DRY_GRIP, FULL_THROTTLE)
    return drive.acceleration / (FULL_THROTTLE if drive.acceleration > 0 else DRY_GRIP)
