"""Prescribed motion, followed exactly and with no lag."""

import math

from passlane.simulator.jit import inner
from passlane.simulator.road import Road, Section, clamp, curvature_at
from passlane.simulator.state import EPSILON, IDM, SCRIPTED, Actor, World

CROWDED = 0.5  # IDM's crowding term, from which it limits a change of speed


@inner
def stays_put(car: Actor) -> bool:
    """Whether a vehicle has stopped, or is stopping, for good rather than for the traffic."""
    if car.mover == SCRIPTED:
        return (car.script.speed if car.script.ramping else car.speed) == 0
    return car.mover == IDM and car.driver.top_speed == 0


@inner
def follow_script(world: World, section: Section, car: Actor) -> None:
    """One tick of a scripted vehicle. Its speed is along the road; a lane change comes on top."""
    script, before = car.script, car.speed
    distance = before * world.step
    if script.ramping:
        needed = abs(script.speed - before) / script.rate
        script.ramping = needed > world.step + EPSILON
        change = math.copysign(script.rate * world.step, script.speed - before)
        car.speed = before + change if script.ramping else script.speed
        distance = car.speed * world.step - 0.5 * (car.speed - before) * min(needed, world.step)
    car.acceleration = (car.speed - before) / world.step
    stretch = 1 / max(0.1, 1 - curvature_at(section, car.s) * car.d)
    car.s += car.direction * distance * stretch
    car.vs = car.direction * car.speed * stretch


@inner
def shift_sideways(world: World, car: Actor) -> None:
    """Put a vehicle where its lane change has it at the end of this tick."""
    script = car.script
    time, span = world.time + world.step + EPSILON - script.start, script.to_d - script.from_d
    if script.drift > 0:  # it gathers sideways speed, and holds it
        speed = min(script.drift, script.drift_rate * time)
        progress = speed * (time - 0.5 * speed / script.drift_rate) / abs(span)
        share, rate = progress, speed / abs(span)
    else:  # half a cosine wave
        progress = time / script.duration
        share = 0.5 * (1 - math.cos(math.pi * progress))
        rate = 0.5 * math.pi / script.duration * math.sin(math.pi * progress)
    if progress >= 1:
        car.d, car.vd, car.yaw, car.curvature = script.to_d, 0.0, 0.0, 0.0
        script.shifting, car.signal = False, 0
        return
    if progress > 0.7:
        car.signal = 0
    car.d, car.vd = script.from_d + share * span, rate * span
    car.yaw = math.atan2(car.direction * car.vd, max(car.speed, 2 * abs(car.vd)))


@inner
def ramp_within_idm(world: World, road: Road, car: Actor, loss: float) -> None:
    """An IDM driver told to change speed does so at the given rate, unless the road ahead forbids it."""
    script = car.script
    remaining = car.driver.cruise - car.speed
    script.ramping = abs(remaining) > 1e-3
    wanted = clamp(remaining / world.step, -min(script.rate, road.grip), script.rate) * script.ramping
    if loss > CROWDED:
        wanted = min(wanted, max(car.driver.acceleration * (1 - loss), -road.grip))
    car.wanted_acceleration = car.acceleration = wanted
