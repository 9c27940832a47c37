"""Events: conditions that are checked each tick, and what they make an actor do."""

import math

from passlane.agents.pedestrians import HEEDLESS, halt
from passlane.agents.traffic import insist_on
from passlane.scenarios.describe.tables import (
    CHANGE_LANE,
    DONE,
    FALL,
    PENDING,
    SPEED,
    STOP,
    WAITING,
    WALK,
    Event,
)
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road, lane_centre
from passlane.simulator.state import EGO, EPSILON, IDM, NOBODY, Actor, World


@inner
def fire_events(world: World, road: Road, sections: Table, actors: Table, events: Table) -> None:
    """Fire what is due, in the file's order, so that a later event overrides an earlier one."""
    for row in range(world.events):
        event = events[row]
        armed = event.state == WAITING and (event.parent == NOBODY or events[event.parent].state == DONE)
        if armed and _triggered(world, event, actors[EGO], actors[event.actor]):
            event.state, event.due = PENDING, world.time + event.delay
        if event.state == PENDING and world.time + EPSILON >= event.due:
            event.state = DONE
            _act(world, road, sections, event, actors[event.actor])


@inner
def _triggered(world: World, event: Event, ego: Actor, actor: Actor) -> bool:
    apart = actor.s - ego.s
    # At a long step the two can pass each other between ticks without ever being seen within range.
    near = abs(apart) <= event.ego_within + EPSILON or apart * event.apart < 0
    event.apart = apart
    soon = abs(apart) <= event.ego_within_time * abs(ego.vs - actor.vs) or math.isinf(event.ego_within_time)
    moved_out = ego.last_lane > ego.first_lane or not event.ego_changes_lane
    return near and soon and moved_out and ego.s >= event.ego_past and world.time + EPSILON >= event.time


@inner
def _act(world: World, road: Road, sections: Table, event: Event, actor: Actor) -> None:
    script = actor.script
    if event.action == SPEED:
        script.speed, script.rate, script.ramping = event.value, event.rate, True
        if actor.mover == IDM:
            insist_on(sections[actor.section], actor, event.value)
    elif event.action == CHANGE_LANE:
        actor.lane, actor.offset = event.lane, 0.0
        script.from_d, script.to_d = actor.d, lane_centre(road, event.lane)
        script.start, script.duration = world.time, event.duration
        script.drift, script.drift_rate = event.value, event.rate
        script.shifting = script.to_d != script.from_d
        if script.shifting and event.signals:
            actor.signal = 1 if script.to_d > script.from_d else -1
        actor.driver.next_change, actor.driver.blocker = math.inf, 0  # it stays where it was sent
    elif event.action == WALK:
        actor.walk.phase, actor.walk.goal_d, actor.walk.pace = HEEDLESS, event.value, event.rate
        actor.walk.lying, actor.length = False, actor.width
    elif event.action == STOP or event.action == FALL:
        halt(actor, event.action == FALL)
