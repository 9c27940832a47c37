"""What the ego measures of its own place: a satellite fix, its motion, lane lines and the road's edges."""

import math

from passlane.simulator.jit import inner
from passlane.simulator.sensors.conditions import CAMERA, GNSS, LIDAR, MARKINGS
from passlane.simulator.sensors.devices import Rig, roll_dice, works
from passlane.simulator.state import Actor

GNSS_NOISE = 0.3  # m, new in each fix
GNSS_BIAS = 0.15  # m, which wanders
GNSS_WANDER = 60.0  # s in which it does
GNSS_LATENCY = 0.1  # s
GNSS_MISSES = 0.02
GNSS_JUMPS = 0.002  # the share of fixes that a reflection throws off
JUMP = 20.0  # times the usual noise
LANE_NOISE = 0.03  # m
EDGE_NOISE = 0.08  # m
LINE_MISSES = 0.05
DRIFT = 0.01  # m of error that dead reckoning gathers in a second
SPEED_NOISE = 0.0005  # of the speed


@inner
def satellite_fix(ego: Actor, elapsed: float, rig: Rig) -> tuple[bool, float, float]:
    """Whether there is one, and its (s, d)."""
    _, wander_s, wander_d, _ = roll_dice(rig)
    kept = math.exp(-elapsed / GNSS_WANDER)
    fresh = GNSS_BIAS * math.sqrt(1 - kept * kept)
    rig.gnss_s, rig.gnss_d = kept * rig.gnss_s + fresh * wander_s, kept * rig.gnss_d + fresh * wander_d
    luck, error_s, error_d, _ = roll_dice(rig)
    noise = GNSS_NOISE * (JUMP if luck > 1 - GNSS_JUMPS else 1.0)
    s = ego.s - GNSS_LATENCY * ego.vs + rig.gnss_s + noise * error_s
    d = ego.d - GNSS_LATENCY * ego.vd + rig.gnss_d + noise * error_d
    return works(rig, GNSS) and luck >= GNSS_MISSES, s, d


@inner
def line_fix(ego: Actor, rig: Rig) -> tuple[float, float]:
    """The ego's d by the lane lines or else by the road's edges, and its noise: 0 if neither is seen."""
    luck, error, _, _ = roll_dice(rig)
    lanes = works(rig, CAMERA) and works(rig, MARKINGS) and luck >= LINE_MISSES
    edges = works(rig, LIDAR) and luck < 1 - LINE_MISSES
    noise = LANE_NOISE if lanes else EDGE_NOISE if edges else 0.0
    return ego.d + noise * error, noise


@inner
def inertial_errors(elapsed: float, rig: Rig) -> tuple[float, float, float]:
    """What dead reckoning gets wrong: m along the road, m across it, and a share of the speed."""
    _, along, across, speed = roll_dice(rig)
    drift = DRIFT * math.sqrt(elapsed)
    return drift * along, drift * across, SPEED_NOISE * speed
