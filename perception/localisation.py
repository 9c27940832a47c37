"""Where the ego takes itself to be on the map: dead reckoning, corrected by whatever it can see."""

from passlane.simulator.jit import inner
from passlane.simulator.records import Record
from passlane.simulator.sensors.devices import Rig
from passlane.simulator.sensors.positioning import (
    DRIFT,
    GNSS_BIAS,
    GNSS_LATENCY,
    GNSS_NOISE,
    LANE_NOISE,
    inertial_errors,
    line_fix,
    satellite_fix,
)
from passlane.simulator.state import Actor

OUTLIER = 4.0  # standard deviations


class Fix(Record):
    """A Kalman filter for each axis. Dead reckoning follows the true motion, so only the error is kept."""

    error_s: float  # m
    error_d: float  # m
    error_speed: float  # a share
    variance_s: float  # m²
    variance_d: float  # m²


@inner
def localise(ego: Actor, elapsed: float, rig: Rig, fix: Fix) -> None:
    if fix.variance_s == 0:  # it has been driving for a while
        fix.variance_s, fix.variance_d = 0.1 * GNSS_BIAS**2, 0.1 * LANE_NOISE**2
    along, across, fix.error_speed = inertial_errors(elapsed, rig)
    fix.error_s += along * (ego.speed > 0)
    fix.error_d += across * (ego.speed > 0)
    fix.variance_s += DRIFT * DRIFT * elapsed
    fix.variance_d += DRIFT * DRIFT * elapsed
    found, s, d = satellite_fix(ego, elapsed, rig)
    if found:
        s, d = s + GNSS_LATENCY * ego.vs - ego.s, d + GNSS_LATENCY * ego.vd - ego.d
        fix.error_s, fix.variance_s = _blend(fix.error_s, fix.variance_s, s, GNSS_NOISE + GNSS_BIAS)
        fix.error_d, fix.variance_d = _blend(fix.error_d, fix.variance_d, d, GNSS_NOISE + GNSS_BIAS)
    d, noise = line_fix(ego, rig)
    if noise > 0:
        fix.error_d, fix.variance_d = _blend(fix.error_d, fix.variance_d, d - ego.d, noise)


@inner
def _blend(value: float, variance: float, measured: float, noise: float) -> tuple[float, float]:
    total = variance + noise * noise
    if (measured - value) ** 2 > OUTLIER * OUTLIER * (total + GNSS_BIAS * GNSS_BIAS):
        return value, variance
    return value + variance / total * (measured - value), variance * (1 - variance / total)
