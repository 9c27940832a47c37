"""A policy's actions. Discrete ones are carried out by the controllers with no guard in the way."""

import math

from passlane.decision.kinematics import lane_of
from passlane.decision.pedals import press
from passlane.decision.steering import steer
from passlane.simulator.jit import kernel
from passlane.simulator.records import Table
from passlane.simulator.road import DRY_GRIP, clamp

COMMANDS = ("keep", "left", "right", "faster", "slower")
KEEP, LEFT, RIGHT, FASTER, SLOWER = range(len(COMMANDS))
NOTCH = 2.0  # m/s by which one command moves the set speed
TOP_SPEED = 70.0  # m/s


@kernel
def carry_out(
    commands: Table, roads: Table, senses: Table, drives: Table, configs: Table, controls: Table
) -> None:
    config = configs[0]
    for w in range(len(senses)):
        road, me, drive, control = roads[w], senses[w], drives[w], controls[w]
        if not me.running:
            continue
        command = commands[w, 0]
        lane = lane_of(road, me.y)
        if me.time == 0 or me.idle:
            drive.lane, drive.set_speed, drive.braking = lane, me.speed, False
            drive.acceleration = drive.sideways = drive.integral = 0.0
        # A command is relative to what the car is doing, so holding one down does not pile it up.
        if command == LEFT or command == RIGHT:
            way = int(road.side) * (1 if command == LEFT else -1)
            drive.lane = clamp(
                min(drive.lane + way, lane + 1) if way > 0 else max(drive.lane + way, lane - 1),
                0,
                road.total_lanes - 1,
            )
        elif command == FASTER:
            drive.set_speed = min(
                drive.set_speed + NOTCH, max(drive.set_speed, me.speed + 2 * NOTCH), TOP_SPEED
            )
        elif command == SLOWER:
            drive.set_speed = max(drive.set_speed - NOTCH, me.speed - DRY_GRIP / max(config.speed_gain, 0.2))
        if me.speed == 0:
            drive.set_speed = max(0.0, drive.set_speed)
        wanted = min(config.speed_gain * (drive.set_speed - me.speed), config.pass_acceleration)
        jerk = config.jerk if wanted > -config.max_braking else math.inf
        control.pedal = press(me, drive, wanted, jerk, config)
        control.wheel = road.side * steer(road, me, drive, config, False)
        control.signal = int(road.side) * clamp(drive.lane - lane, -1, 1)


@kernel
def take_actions(actions: Table, senses: Table, controls: Table) -> int:
    """Return the first running world with a bad action, or -1. Sound continuous actions become controls."""
    discrete = actions.shape[1] == 1
    for w in range(len(actions)):
        first, last = actions[w, 0], actions[w, -1]
        sound = math.isfinite(first) and math.isfinite(last)
        if senses[w].running and not (
            sound and (not discrete or (first % 1 == 0 and KEEP <= first <= SLOWER))
        ):
            return w
    if not discrete:
        for w in range(len(actions)):
            controls[w].pedal, controls[w].wheel = actions[w, 0], actions[w, 1]
    return -1
