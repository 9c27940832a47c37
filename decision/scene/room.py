"""How much room it takes to enter a lane."""

from passlane.decision.config import Config
from passlane.decision.kinematics import REFLEX, safe_gap
from passlane.perception.tracks import Senses, Track
from passlane.simulator.jit import inner
from passlane.simulator.road import Road

BUMPER = 2.0  # m that it keeps from anyone, whatever the speeds
MERGE_BRAKING = 2.5  # m/s² that it accepts on entering a lane behind somebody slower
COMMITTED = 0.45  # share of the usual gaps that it settles for once a manoeuvre has begun
ENTERED = 0.6  # share of the least gap ahead with which it carries on into a lane that it is entering
ENTERING = 2.6  # s that it takes to get wholly into a lane
TURNING = 2.5  # m forwards per metre sideways, at walking pace


@inner
def room_behind(speed: float, top: float, follower: float, caution: float, config: Config) -> float:
    """The gap to leave to a follower, who may never brake, if it moves in and speeds up to `top`."""
    headway = config.merge_time_gap * follower
    if follower <= speed:  # it goes on gaining for the second that it takes to reach the lane
        return BUMPER + max(0.0, caution * headway - (speed - follower))
    behind = max(0.0, min(follower, top) - speed)
    matching = behind * (2.0 + 0.8 * behind / config.pass_acceleration)
    return BUMPER + caution * (headway + matching + config.closing_time * (follower - speed - behind))


@inner
def room_ahead(road: Road, speed: float, leader: float, caution: float, config: Config) -> float:
    closing = max(0.0, speed - leader)
    slowing = closing * closing / (2 * min(MERGE_BRAKING, 0.45 * road.grip))
    comfortable = BUMPER + caution * (config.merge_time_gap * speed + closing) + slowing
    return max(comfortable, room_to_slip_in(road, speed, leader, road.lane_width))


@inner
def room_to_slip_in(road: Road, speed: float, leader: float, sideways: float) -> float:
    """The least gap ahead: to stop in, and behind somebody slow to finish moving sideways in as well."""
    return max(safe_gap(road, speed, leader), _room_to_turn(leader, sideways))


@inner
def room_to_dive_in(road: Road, speed: float, leader: Track, sideways: float) -> float:
    """The same when fleeing. It trusts the leader to go on as it is, since staying out is the surer crash."""
    soon = speed_soon(leader, leader.vx)
    closing = max(0.0, speed - soon)
    matching = REFLEX * closing + closing * closing / road.grip  # on half the grip, as it swerves too
    return max(BUMPER + matching, _room_to_turn(soon, sideways))


@inner
def _room_to_turn(leader: float, sideways: float) -> float:
    return BUMPER + TURNING * sideways - leader * leader / 3.0


@inner
def room_to_stay_ahead(me: Senses, follower: Track, time: float, entering: bool) -> float:
    """The least gap behind: what the follower gains in the time left, and less spare once entering."""
    leaving = follower.high_y - follower.half_y - follower.y  # m that it is about to move out
    if leaving > 0:
        time = min(time, max(0.0, leaving - 1.0) / max(follower.vy, 1.3))
    gaining = max(0.0, follower.ax) - 0.5 * min(0.0, me.acceleration)
    gained = (follower.vx - me.speed + 0.5 * gaining * time) * time
    return (0.3 if entering else min(BUMPER, 1.0 + 0.1 * follower.vx)) + max(0.0, gained)


@inner
def speed_soon(leader: Track, speed: float) -> float:
    """A leader's speed by the time that the ego is in behind it, if it goes on braking."""
    return max(min(0.0, speed), speed + 0.5 * ENTERING * min(0.0, leader.ax))
