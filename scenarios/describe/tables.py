"""The event table that scenario files are lowered to."""

from passlane.simulator.records import Record

WAITING, PENDING, DONE = range(3)
SPEED, CHANGE_LANE, WALK, STOP, FALL = range(5)


class Event(Record):
    """Once its parent is done and all its conditions hold, it waits out its delay and acts."""

    state: int
    parent: int  # an earlier event's row, or NOBODY
    actor: int  # its row
    action: int
    time: float  # s; from here to `delay` are the conditions, each of which can be set always to hold
    ego_within: float  # m
    ego_within_time: float  # s
    ego_past: float  # m
    ego_changes_lane: bool
    delay: float  # s
    due: float  # s
    apart: float  # m from the ego to the actor at the last check
    value: float  # the speed to reach in m/s, ahead or sideways, or the offset to walk to in m
    rate: float  # m/s², or a walker's m/s
    lane: int
    duration: float  # s
    signals: bool
