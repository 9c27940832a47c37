"""The steering controller."""

import math

from passlane.decision.config import Config
from passlane.decision.kinematics import lane_y, sideways_limit
from passlane.decision.mind import Drive
from passlane.perception.tracks import Senses
from passlane.simulator.dynamics import steering_lock
from passlane.simulator.jit import inner
from passlane.simulator.road import DRY_GRIP, Road, clamp

LARGE_ERROR = 1.0  # m, from which the quick gain applies in full
STEEPEST = 0.55  # rad to the road
COURSE_GAIN = 3.2  # 1/s
REVERSING = 1.5  # it steers this much harder while it is still moving the wrong way, as in an abort
YAW_RATE = 0.7  # rad/s
SWERVE_SPEED, SWERVE_JERK = 3.6, 20.0  # m/s and m/s³ sideways
SWERVE_GRIP = 0.5  # of the tyres' grip, before REVERSING; the rest is for the curve and the pedals
CRAWL = 2.5  # m/s below which it steers by distance, as if it were going this fast


@inner
def steer(road: Road, me: Senses, drive: Drive, config: Config, swerving: bool) -> float:
    """The wheel position that takes the car to the centre of `drive.lane`, positive to the passing side.

    An outer PI loop turns lateral error into a course, and an inner loop turns that into curvature.
    When `swerving`, comfort does not limit it.
    """
    error = lane_y(road, drive.lane) + drive.offset - me.y
    error = math.copysign(max(0.0, abs(error) - config.dead_band), error)
    gain = config.gentle_gain + (config.quick_gain - config.gentle_gain) * min(1.0, abs(error) / LARGE_ERROR)
    speed, limit = max(me.speed, CRAWL), sideways_limit(road, config)
    fastest, jerk = config.sideways_speed, config.sideways_jerk
    if swerving:
        gain, fastest = 2 * gain, max(fastest, SWERVE_SPEED)
        limit, jerk = max(limit, SWERVE_GRIP * road.grip), max(jerk, SWERVE_JERK)
    # No faster sideways than it can take off again before the lane's centre.
    top = min(fastest, STEEPEST * speed, math.sqrt(limit * abs(error)) + 0.05)
    unlimited = gain * error + config.integral_gain * drive.integral
    drift = clamp(unlimited, -top, top)
    # Anti-windup: only small errors are integrated, and only while the output is not saturated.
    if error != 0 and abs(error) < 0.3 and drift == unlimited:
        drive.integral += error * me.speed / speed * me.step
    else:
        drive.integral *= 1 - me.step

    limit = min(limit * (REVERSING if drift * me.course < 0 else 1.0), YAW_RATE * speed)
    wanted = clamp(COURSE_GAIN * (drift - speed * me.course), -limit, limit)
    change = jerk * me.step
    drive.sideways += clamp(wanted - drive.sideways, -change, change)
    curvature = me.bend + drive.sideways / (speed * speed)
    return clamp(curvature / steering_lock(me.speed, me.length, DRY_GRIP), -1.0, 1.0)
