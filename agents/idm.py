"""The Intelligent Driver Model (Treiber, Hennecke and Helbing, 2000), in its two terms."""

import math

from passlane.simulator.jit import inner
from passlane.simulator.state import Actor

JAM_GAP = 2.0  # m


@inner
def free_road(speed: float, desired_speed: float) -> float:
    """The share of full acceleration with nobody ahead."""
    ratio = speed / max(desired_speed, 0.01)
    return 1 - (ratio * ratio) * (ratio * ratio)


@inner
def desired_gap(speed: float, closing: float, jam_gap: float, time_gap: float, a: float, b: float) -> float:
    return jam_gap + speed * max(0.0, time_gap + closing / (2 * math.sqrt(a * b)))


@inner
def crowding(car: Actor, gap: float, speed_ahead: float) -> float:
    """The share of full acceleration that an IDM driver gives up for something ahead."""
    driver = car.driver
    closing = car.speed - speed_ahead
    wanted = desired_gap(car.speed, closing, JAM_GAP, driver.time_gap, driver.acceleration, driver.braking)
    ratio = wanted / max(gap, 0.01)
    return ratio * ratio


@inner
def gap_between(car: Actor, ahead: Actor) -> float:
    return car.direction * (ahead.s - car.s) - car.half_s - ahead.half_s


@inner
def room_to_pull_out(car: Actor) -> float:
    """The gap in which a driver can steer round something that stands in its lane."""
    return JAM_GAP + 2.5 * car.length


@inner
def crowding_by(car: Actor, ahead: Actor) -> float:
    """Somebody coming the other way counts as standing: they are expected to give way as well."""
    return crowding(car, gap_between(car, ahead), max(0.0, car.direction * ahead.vs))
