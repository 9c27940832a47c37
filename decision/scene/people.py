"""What people on foot, in the path or heading into it, ask of the ego's speed."""

import math

from passlane.agents.pedestrians import DARTING_PACE
from passlane.decision.config import Config
from passlane.decision.kinematics import braking_needed, gap_to
from passlane.decision.mind import Mind, Scene
from passlane.decision.scene.stopping import (
    LAST_INCH,
    LINE_GAP,
    PERSON_GAP,
    slow_within,
    stop_within,
    time_lost_to_comfort,
    time_to_pass,
)
from passlane.perception.tracks import Senses, Track
from passlane.simulator.dynamics import BRAKE_LAG, covered_braking
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import CROSSWALK_WIDTH, PAVEMENT, Road, beyond_kerb, clamp
from passlane.simulator.state import NOBODY

BRISK = 1.6  # m/s that somebody who has begun to cross may soon reach
FIRST_STEP = 0.5  # m/s, and m/s²
WALKING = 1.1  # m/s
SPRINT = 10.0  # m/s², the most that legs give
CLOSE_CALL = 0.3  # s
GATHERING = 0.3  # s for which somebody who sets off goes on gaining speed


@inner
def heed_person(
    road: Road,
    sections: Table,
    me: Senses,
    person: Track,
    low_y: float,
    high_y: float,
    mind: Mind,
    scene: Scene,
    config: Config,
) -> None:
    """Stay able to stop for somebody from their first step towards the path until they have left it."""
    gap = gap_to(me, person)
    aside = max(low_y - person.y, person.y - high_y) - 0.5 * me.width - person.half_y
    towards = person.drift * math.copysign(1.0, low_y - person.y)
    off_road = beyond_kerb(road, road.side * person.y)
    heading_in = (
        person.low_y < (road.total_lanes - road.lanes) * road.lane_width
        and person.high_y > -road.lanes * road.lane_width
    )
    if heading_in:
        scene.person_gap = min(scene.person_gap, gap)

    yields, spare = aside < config.side_clearance, math.inf
    if towards > 0 and not yields:
        passing = time_to_pass(me, gap + 2 * (me.half_x + person.half_x), me.speed)
        needed = braking_needed(gap - LAST_INCH, me.speed, 0.0, 0.0, BRAKE_LAG + 0.5 * me.step)
        gaining = person.ay * math.copysign(1.0, low_y - person.y)
        pace = _pace_to_expect(towards, gaining, me.step, needed > 0.75 * road.grip and not scene.astray)
        if needed < road.grip:
            # While it can stop, it reckons with their speeding up. The harder it would have to brake, the
            # narrower the margin with which it drives on instead.
            soonest = aside / max(1.3 * towards, min(2.5 * towards, BRISK), pace)
            yields = soonest < passing + (config.crossing_margin if needed < 0.7 * scene.max_braking else 0.6)
        else:
            # It goes in front of them if it can, unless that is close and braking lets them get across.
            spare = aside / pace - passing
            across = (aside + me.width + 2 * person.half_y) / towards
            yields = spare < (CLOSE_CALL if covered_braking(me.speed, road.grip, across) < gap else 0.0)
    if yields:
        gap += min(0.0, person.vx) * me.speed / scene.max_braking
        scene.yield_gap = min(scene.yield_gap, gap)
        stop_within(me, gap, PERSON_GAP, LAST_INCH, scene, config)
    elif spare > CLOSE_CALL:
        # Anybody may step out, so it passes people the more slowly the nearer they are.
        speed = 12.0 + 5.0 * aside
        if off_road < 0:  # should they walk on, it can stop before they arrive
            speed = clamp(road.grip * aside / BRISK, 3.0, 3.0 + 4.0 * aside)
        slow_within(me, gap - me.speed, speed, scene, config)
    leaving = person.vy * (person.y - low_y) >= 0.2
    if off_road < 2 * PAVEMENT and (yields or (off_road > 0 and not leaving)):
        _yield_at_crosswalk(sections, me, person, yields, mind, scene, config)


@inner
def _pace_to_expect(towards: float, gaining: float, step: float, last_chance: bool) -> float:
    """How fast somebody who is setting off will soon come towards the path."""
    jumped = gaining > SPRINT or gaining * step > WALKING  # says nothing of what follows
    if gaining <= 0 or jumped:
        return towards
    if last_chance and towards < FIRST_STEP < gaining:  # a first step does not tell a walk from a run
        return DARTING_PACE
    return max(towards, min(towards + GATHERING * gaining, DARTING_PACE))


@inner
def _yield_at_crosswalk(
    sections: Table, me: Senses, person: Track, crossing: bool, mind: Mind, scene: Scene, config: Config
) -> None:
    """Wait at the line for somebody on or at a crosswalk, if it can still stop there in comfort."""
    row = sections[me.section].forward.control
    while row != NOBODY and sections[row].s < me.s + person.x - CROSSWALK_WIDTH:
        row = sections[row].forward.control
    if row == NOBODY or not sections[row].crosswalk or sections[row].s > me.s + person.x + CROSSWALK_WIDTH:
        return
    if abs(person.vx) > 0.6 and person.vx * (sections[row].s - me.s - person.x) < 0:
        return  # they have walked on past it
    gap = sections[row].s - sections[row].setback - me.s - me.half_x
    if gap < 2 * PERSON_GAP and mind.standing_time > config.crosswalk_patience and not crossing:
        mind.served = max(mind.served, row)
    waiting = row > mind.served and not sections[row].light
    delay = 0.2 + time_lost_to_comfort(me, scene, config)
    if (
        (crossing or waiting)
        and gap > 0
        and braking_needed(gap, me.speed, 0.0, 0.0, delay) < 0.75 * scene.max_braking
    ):
        scene.yield_gap = min(scene.yield_gap, gap)
        stop_within(me, gap, LINE_GAP, -PERSON_GAP, scene, config)
