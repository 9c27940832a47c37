"""The decision stack's memory, and the scene model that it rebuilds each tick.

Positions are in the ego's road frame (see perception.tracks).
"""

import numpy as np

from passlane.simulator.records import Record

# What a state of the chart makes the controllers do. From PREPARE to ABORT is the overtaking machine.
BEHAVIOURS = (
    "cruise",
    "follow",
    "yield",
    "stop",
    "emergency",
    "overtake.prepare",
    "overtake.pull_out",
    "overtake.pass",
    "overtake.return",
    "overtake.abort",
)
CRUISE, FOLLOW, YIELD, STOP, EMERGENCY, PREPARE, PULL_OUT, PASS, RETURN, ABORT = range(len(BEHAVIOURS))


class Drive(Record):
    """The controllers' memory."""

    acceleration: float  # m/s², the last command
    sideways: float  # m/s², the last command beyond what the road's curve takes
    integral: float  # m·s of lateral error
    braking: bool  # the brake is in use, not the throttle
    lane: int  # that it steers for
    offset: float  # m from that lane's centre towards the passing side
    set_speed: float  # m/s, under discrete actions


class Mind(Record):
    holding: np.int64  # a bit for each guard that holds
    awake: bool  # it has seen a scene
    acted: bool
    decided: float  # s, when it last acted; it decides once per tick, however often it is asked
    state: int  # a leaf of the chart
    behaviour: int
    entered: float  # s
    transitions: int  # so far
    home: int  # the lane that it drives in, or returns to after a pass
    preferred: int  # the lane that it started in; it moves nearer the kerb only to get past something
    target: int  # the serial of what it is passing
    slotting: bool  # it is passing slowly, to take a short gap in a queue
    fleeing: bool  # somebody races up behind in the oncoming lane, and comfort would not get it out in time
    leader: int  # the serial of what it follows
    following_time: float  # s behind that leader
    rested: float  # s, when the last manoeuvre ended
    standing_time: float  # s
    calm_time: float  # s since the last threat
    served: int  # the section of the last stop sign or crosswalk that it has waited out
    warning: bool
    warnings: int
    emergencies: int
    aborts: int
    drive: Drive


class Belief(Record):
    """What the switching model makes of one person."""

    serial: int
    time: float  # s, when it was last updated
    vy: float  # m/s, as measured then
    reversed: float  # s, when that last changed sign at a stroke
    walk: float  # probabilities
    stand: float
    cross: float


class Gap(Record):
    """The tightest of several gaps."""

    has: float  # m or s
    needs: float


class Scene(Record):
    # Level 1: the road and the map.
    lane: int  # that its centre is in
    astray: bool  # it is on its way out of its home lane, or not yet back
    intruding: bool  # part of it is in an oncoming lane
    two_way: bool  # the passing lane is an oncoming one
    passing_lanes: int  # lanes beyond its home lane
    speed_limit: float  # m/s
    free_speed: float  # m/s that the road and the scenario allow, whatever the driver's style
    cruise_speed: float  # m/s
    pass_speed: float  # m/s
    max_braking: float  # m/s² outside an emergency, on this surface
    time_gap: float  # s, on this surface
    line_gap: float  # m to the stop line that holds it; infinite if none
    line: int  # its section

    # Level 2: how the others move.
    leader: int  # the track ahead in its home lane, or NOBODY
    leader_gap: float  # m
    leader_speed: float  # m/s
    leader_reach: float  # m within which the leader affects it
    out_speed: float  # m/s that the passing lane offers
    speed_gain: float  # m/s more than it would have behind the leader
    ahead_out: Gap  # in the passing lane
    behind_out: Gap
    ahead_home: Gap  # in the lane that it would return to
    behind_home: Gap
    entry_time: float  # s that it would take to be wholly in that lane
    entering: bool  # it is already steering into it
    raced: bool  # whoever it has passed is gaining speed or keeping up
    beside_home: Gap  # the least that lets it back in at all
    chased: float  # s until somebody behind in the lane that it is in would run into it
    free_time: float  # s for which that lane stays free
    past_target: float  # m from the target's front to its own rear

    # Level 3: what they intend, and what that asks of the ego.
    yield_gap: float  # m to where it must stop for somebody; infinite if nowhere
    person_gap: float  # m to the nearest person on the road or heading for it
    demand: float  # m/s², the most acceleration that everything ahead allows
    urgency: float  # m/s² of braking needed if it came on at once
    threat: float  # m/s² needed if it came on as gently as comfort asks

    # The pass, as planned from here.
    pass_time: float  # s until it is out of the passing lane
    pass_distance: float  # m
    planned_speed: float  # m/s
    oncoming_gap: float  # s until it meets the next oncoming vehicle
    oncoming_next: float  # s until it meets the first that it would not simply wait for, at today's speed
    sight: Gap
    in_view: float  # m of the passing lane from which nothing unknown can come
    berth: float  # m beyond the passing lane's centre, to clear a target that leans into that lane
    peek: float  # m that it should move over, to see past the leader
    marking_gap: float  # m of road on which it may pass
    abort_cost: float  # m of oncoming lane that each way out uses up
    pass_cost: float
    lead_left: float  # m to somebody behind in the oncoming lane, at the end of the way out that costs less
    abort_spare: float  # s
    abort_speed: float  # m/s at which to drop back; infinite if it need not
    probability: float  # that the driver wants to pass
    familiarity: float  # below 1 if the model has seen nothing like this


class LogEntry(Record):
    time: float  # s
    rule: int  # a row of the lowered chart


class Rule(Record):
    """One edge of the lowered chart. Guards are bits, in the order of guards.GUARDS."""

    must: np.int64
    must_not: np.int64
    destination: int  # a leaf
    behaviour: int
