"""The chart's guards. Each compares two numbers, which are kept so that a decision can be explained."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from passlane.decision.config import Config
from passlane.decision.kinematics import lane_y
from passlane.decision.mind import FOLLOW, PASS, PREPARE, STOP, YIELD, Mind, Scene
from passlane.decision.scene.path import STEERING_ROOM
from passlane.perception.tracks import Senses
from passlane.simulator.jit import inner
from passlane.simulator.road import Road

Check: TypeAlias = tuple[float, float]  # what there is, and what is needed
Test: TypeAlias = Callable[[Road, Senses, Mind, Scene, Config], Check]


class Guard(NamedTuple):
    name: str
    label: str  # of the number that it looks at
    unit: str
    at_most: bool  # it holds when that number is at most the threshold, not at least
    relation: str  # introduces the threshold
    nothing: str  # stands for an infinite number
    facts: tuple[str, str] | None  # words for when it fails and holds, if its numbers would say nothing
    test: Test


GUARDS: list[Guard] = []
ESCAPE_TIME = 3.0  # s that it takes to leave a lane
SETTLED = 0.3  # m from a lane's centre
ANY_ROAD = 1e6  # m; finite, so that an abort which cannot be made is never the quicker way


def guard(
    label: str,
    unit: str = "",
    at_most: bool = False,
    relation: str = "",
    nothing: str = "unlimited",
    facts: tuple[str, str] | None = None,
) -> Callable[[Test], Test]:
    word = relation or ("limit" if at_most else "needs")

    def register(test: Test) -> Test:
        GUARDS.append(Guard(test.__name__, label, unit, at_most, word, nothing, facts, test))
        return inner(test)

    return register


@guard(
    "braking needed", "m/s²", relation="comfort allows", nothing="more than gentle braking could ever give"
)
def collision_imminent(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.threat if scene.threat < 3 * road.grip else math.inf, scene.max_braking


@guard("calm for", "s")
def calm_again(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return mind.calm_time, config.calm_time


@guard("sensors failed", facts=("its sensors are working", "a sensor has failed"))
def sensor_failed(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return 1.0 if me.blind else 0.0, 1.0


@guard("somebody crossing ahead", "m", at_most=True, relation="matters within", nothing="none")
def person_ahead(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    reach = 12.0 + 0.75 * me.speed * me.speed / config.braking
    return scene.yield_gap, 3 * reach if mind.behaviour == YIELD else reach


@guard("stop line ahead", "m", at_most=True, relation="matters within", nothing="none")
def line_ahead(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    reach = 12.0 + 0.75 * me.speed * me.speed / config.braking
    return scene.line_gap, 3 * reach if mind.behaviour == STOP else reach


@guard("vehicle ahead", "m", at_most=True, relation="matters within", nothing="none")
def leader_near(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    staying = mind.behaviour == FOLLOW or mind.behaviour == PREPARE
    return scene.leader_gap, scene.leader_reach * (1.5 if staying else 1.15)


@guard("vehicle ahead", "m", at_most=True, relation="pulls out within", nothing="none")
def close_enough(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.leader_gap, scene.leader_reach


@guard("lanes to pass in", facts=("there is no lane to pass in", "there is a lane to pass in"))
def passing_lane_exists(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return float(scene.passing_lanes), 1.0


@guard("wish to pass")
def driver_wants(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.probability, config.want_probability - config.want_hysteresis * (mind.behaviour == PREPARE)


@guard("familiarity", facts=("the model has seen nothing like this", "the model knows such situations"))
def model_is_familiar(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.familiarity, 1.0


@guard("speed to gain", "m/s")
def worth_passing(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.speed_gain, config.min_speed_gain * (0.5 if mind.behaviour == PREPARE else 1.0)


@guard("time since the last manoeuvre", "s")
def rested(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return me.time - mind.rested, config.rest_time


@guard("indicated for", "s")
def signalled(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return me.time - mind.entered, config.signal_time if mind.behaviour == PREPARE else 0.0


@guard("time in this state", "s", relation="limit")
def timed_out(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return (
        me.time - mind.entered,
        config.prepare_timeout if mind.behaviour == PREPARE else config.pass_timeout,
    )


@guard("oncoming gap", "s", nothing="nothing in sight")
def oncoming_clear(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.oncoming_gap, scene.pass_time + (
        config.abort_margin if scene.astray else config.oncoming_margin
    )


@guard("sight", "m")
def sight_clear(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.sight.has, scene.sight.needs


@guard("road open to passing", "m")
def markings_allow(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.marking_gap, scene.pass_distance + (1.0 if scene.astray else 3.0 + me.speed)


@guard("time to a gap to return to", "s", at_most=True, nothing="none in reach")
def room_to_return(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    time = scene.pass_time if scene.pass_time < config.pass_timeout else math.inf  # the plan stops there
    return time, config.pass_timeout * (1.0 if scene.astray else 0.8)


@guard("gap behind in the passing lane", "m")
def clear_behind(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.behind_out.has, scene.behind_out.needs


@guard("gap ahead in the passing lane", "m")
def clear_ahead(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.ahead_out.has, scene.ahead_out.needs


@guard("road free of people", "m")
def people_clear(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.person_gap, scene.pass_distance + (0.0 if scene.astray else 10.0 + 2 * me.speed)


@guard("room to steer round", "m")
def room_to_steer(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    closing = max(0.0, me.speed - scene.leader_speed)
    return scene.leader_gap + scene.leader_speed, STEERING_ROOM * me.length + 2.0 * closing


@guard("road needed to abort", "m", at_most=True, relation="to finish", nothing="no way back")
def abort_is_quicker(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    """An abort is the less certain way out, so it must be clearly quicker; once begun, clearly slower."""
    if mind.behaviour <= PASS:
        return scene.abort_cost, min(ANY_ROAD, 0.85 * scene.pass_cost)
    return scene.abort_cost, min(ANY_ROAD, 1.3 * scene.pass_cost + 2 * me.speed + 10.0)


@guard("distance from the passing lane's centre", "m", at_most=True)
def in_passing_lane(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return lane_y(road, mind.home + 1) - me.y, 2 * SETTLED


@guard("distance from its lane's centre", "m", at_most=True)
def back_in_lane(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    off_centre = abs(lane_y(road, mind.home) - me.y) + max(0.0, me.vy)
    # At rest it cannot straighten up, and anywhere within the lane will do.
    return off_centre, SETTLED if me.speed > 1.0 else max(SETTLED, 0.5 * road.lane_width - me.half_y)


@guard("lead over the passed vehicle", "m")
def target_passed(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.past_target, 0.0


@guard("gap behind in its lane", "m")
def home_clear_behind(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.behind_home.has, scene.behind_home.needs


@guard("gap ahead in its lane", "m")
def home_clear_ahead(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.ahead_home.has, scene.ahead_home.needs


@guard("gap beside it in its lane", "m")
def room_beside(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.beside_home.has, scene.beside_home.needs


@guard("its lane stays free for", "s")
def worth_returning(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    """Out of an oncoming lane, or of the way of somebody who is not slowing, any gap will do."""
    urgent = (scene.two_way and scene.astray) or scene.chased < config.closing_time
    return scene.free_time, -math.inf if urgent else config.return_horizon


@guard("time until it is run into from behind", "s")
def not_chased(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    """A blow in mid-change is worse than a square one, so it starts no change that it cannot finish."""
    if scene.two_way and mind.behaviour == PREPARE:  # whoever is that much faster is about to pass, too
        return scene.chased, max(ESCAPE_TIME, scene.pass_time + config.oncoming_margin)
    return scene.chased, -math.inf if scene.two_way and scene.astray else ESCAPE_TIME


@guard("lead over a follower once out of the oncoming lane", "m", at_most=True, nothing="nobody is there")
def caught_from_behind(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.lead_left, 0.0


@guard("road open to changing lane", "m")
def may_move_in(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return scene.marking_gap, 0.0 if scene.two_way and scene.astray else 3.0 + 5.0 * me.speed


@guard("lanes to move in by", facts=("it is in the lane that it keeps to", "it has a lane to move in to"))
def out_of_position(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    """It has a lane to go back to, or this one is blocked and the kerb side is the way round."""
    blocked = scene.leader_gap <= scene.leader_reach and scene.leader_speed < 1.0
    return float(mind.home - (0 if blocked else mind.preferred)), 1.0


@guard("oncoming lanes in use", facts=("it is on its own side", "it is in the oncoming lane"))
def on_wrong_side(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    return 1.0 if scene.two_way and scene.astray else 0.0, 1.0


@guard("distance from the lane line", "m")
def before_the_line(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> Check:
    """While returning: it is still more in the passing lane than in its own."""
    return me.y - (mind.home + 1 - road.lanes) * road.lane_width, 0.0


@inner
def check_all(road: Road, me: Senses, mind: Mind, scene: Scene, config: Config) -> tuple[Check, ...]:
    """Every guard, in the order of GUARDS."""
    return (
        collision_imminent(road, me, mind, scene, config),
        calm_again(road, me, mind, scene, config),
        sensor_failed(road, me, mind, scene, config),
        person_ahead(road, me, mind, scene, config),
        line_ahead(road, me, mind, scene, config),
        leader_near(road, me, mind, scene, config),
        close_enough(road, me, mind, scene, config),
        passing_lane_exists(road, me, mind, scene, config),
        driver_wants(road, me, mind, scene, config),
        model_is_familiar(road, me, mind, scene, config),
        worth_passing(road, me, mind, scene, config),
        rested(road, me, mind, scene, config),
        signalled(road, me, mind, scene, config),
        timed_out(road, me, mind, scene, config),
        oncoming_clear(road, me, mind, scene, config),
        sight_clear(road, me, mind, scene, config),
        markings_allow(road, me, mind, scene, config),
        room_to_return(road, me, mind, scene, config),
        clear_behind(road, me, mind, scene, config),
        clear_ahead(road, me, mind, scene, config),
        people_clear(road, me, mind, scene, config),
        room_to_steer(road, me, mind, scene, config),
        abort_is_quicker(road, me, mind, scene, config),
        in_passing_lane(road, me, mind, scene, config),
        back_in_lane(road, me, mind, scene, config),
        target_passed(road, me, mind, scene, config),
        home_clear_behind(road, me, mind, scene, config),
        home_clear_ahead(road, me, mind, scene, config),
        room_beside(road, me, mind, scene, config),
        worth_returning(road, me, mind, scene, config),
        not_chased(road, me, mind, scene, config),
        caught_from_behind(road, me, mind, scene, config),
        may_move_in(road, me, mind, scene, config),
        out_of_position(road, me, mind, scene, config),
        on_wrong_side(road, me, mind, scene, config),
        before_the_line(road, me, mind, scene, config),
    )
