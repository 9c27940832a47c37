"""A Markov switching model of what a pedestrian is doing: walking, standing or crossing.

The constants are set by hand from walking speeds and gap acceptance; none is fitted.
"""

import math

from passlane.simulator.jit import inner

FIRST_MODES = (0.48, 0.48, 0.04)  # walk, stand, cross: somebody who has only just been seen

STOPPING = 0.03  # per s, from walking or crossing to standing
STARTING = 0.05  # per s, from standing to walking
STEPPING_OUT = 0.15  # per s, into crossing, at the kerb with no car near
ARRIVING = 0.2  # per s, from crossing to walking, off the road
KERB_REACH = 1.5  # m from the kerb at which stepping out is half as likely
ACCEPTED_GAP = 4.0  # s before a car arrives at which it is half as likely
HEEDLESS = 0.2  # the share of that chance which is left wherever the kerb and the car are

SWAY = 0.06  # m/s in a direction in which somebody does not mean to move
PACE_SPREAD = 1.5  # m/s along the road, of somebody on the move
CROSSING_PACE, CROSSING_SPREAD = 1.2, 0.6  # m/s
NOISE_MEMORY = 2.0  # s for which a tracker's error lasts, for each m/s of it


@inner
def update_modes(
    walk: float,
    stand: float,
    cross: float,
    speed_along: float,
    speed_towards_road: float,
    kerb_distance: float,
    car_arrival_time: float,
    velocity_noise: float,
    dt: float,
) -> tuple[float, float, float]:
    """The three probabilities after one more measurement.

    `kerb_distance` is negative on the road, where either way across counts as crossing. `car_arrival_time`
    is infinite if no car is coming. `velocity_noise` is the standard deviation of each measured speed.
    """
    walk, stand, cross = advance_modes(walk, stand, cross, kerb_distance, car_arrival_time, dt)
    across = abs(speed_towards_road) if kerb_distance < 0 else speed_towards_road
    return weigh_modes(walk, stand, cross, speed_along, across, velocity_noise, dt)


@inner
def advance_modes(
    walk: float, stand: float, cross: float, kerb_distance: float, car_arrival_time: float, dt: float
) -> tuple[float, float, float]:
    """One step of the Markov chain. People step out near the kerb, and seldom just ahead of a car."""
    far, gap = max(kerb_distance, 0.0) / KERB_REACH, min(car_arrival_time, 1e3) / ACCEPTED_GAP
    inviting = gap * gap / ((1 + gap * gap) * (1 + far * far))
    steps_out = STEPPING_OUT * dt * (HEEDLESS + (1 - HEEDLESS) * inviting)
    stops, starts, arrives = STOPPING * dt, STARTING * dt, ARRIVING * dt * (1.0 if far > 0 else 0.1)
    return (
        walk * (1 - stops - steps_out) + stand * starts + cross * arrives,
        stand * (1 - starts - steps_out) + (walk + cross) * stops,
        cross * (1 - stops - arrives) + (walk + stand) * steps_out,
    )


@inner
def weigh_modes(
    walk: float, stand: float, cross: float, along: float, across: float, noise: float, dt: float
) -> tuple[float, float, float]:
    """Bayes' rule, with a Gaussian velocity in each mode. Moving away from the road is walking."""
    still = SWAY * SWAY + noise * noise
    moving = PACE_SPREAD * PACE_SPREAD + noise * noise
    crossing = CROSSING_SPREAD * CROSSING_SPREAD + noise * noise
    nearer, off_pace = max(across, 0.0), across - CROSSING_PACE
    # Each is -2 log likelihood, less what all three share.
    as_walk = along * along / moving + nearer * nearer / still
    as_stand = (along * along + across * across) / still + math.log(still / moving)
    as_cross = along * along / moving + off_pace * off_pace / crossing + math.log(crossing / still)
    # Successive errors of a tracker are alike, so that each is only part of a measurement.
    weight, best = 0.5 * dt / (dt + NOISE_MEMORY * noise), min(as_walk, min(as_stand, as_cross))
    walk *= math.exp(weight * max(best - as_walk, -100.0))
    stand *= math.exp(weight * max(best - as_stand, -100.0))
    cross *= math.exp(weight * max(best - as_cross, -100.0))
    total = walk + stand + cross
    return walk / total, stand / total, cross / total
