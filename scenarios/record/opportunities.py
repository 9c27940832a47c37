"""Cutting a drive into opportunities: one leader and one gap each.

An opportunity's features are taken on the tick that it opens, before the driver has answered. So a yes
and a no are sampled alike, and nothing that the driver does about the gap can show in them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from passlane.decision.assess import BLOCKING
from passlane.decision.chart import GUARD_NUMBERS
from passlane.decision.features import FEATURES
from passlane.decision.mind import FOLLOW, PREPARE, PULL_OUT
from passlane.decision.scene.passing import LANE_CHANGE
from passlane.scenarios.play.heat import Heat
from passlane.simulator.records import Table
from passlane.simulator.state import NOBODY

LONGEST = 10.0  # s, after which a road that stays open counts as a new gap
JUMP = 1.0  # s by which the oncoming gap changes in a tick when another vehicle comes to end it
SETTLING = 10.0  # s after closing up on a leader, for which the distance to it still gives the wish away
HELD_UP = 0.5  # m/s of lost speed, below which there is nothing to decide


@dataclass(eq=False)
class Opportunity:
    world: int
    time: float  # s, when it opened
    features: Table
    fair: bool  # no run-up was under way, so it makes a row
    overtook: bool | None = None  # until the driver has answered
    allowed: bool = False  # the guards have let a pass start, at some moment so far


class Opportunities:
    """Follows a heat, tick by tick. `report` is told of each answer, and again if `allowed` changes."""

    def __init__(self, heat: Heat, report: Callable[[Opportunity], None]) -> None:
        size = len(heat.engine.worlds)
        self.heat, self.report = heat, report
        self.current: dict[int, Opportunity] = {}
        self.open, self.barred = np.zeros(size, bool), np.zeros(size, bool)
        self.leader, self.chased = np.full(size, NOBODY), np.full(size, NOBODY)
        self.since, self.oncoming, self.chased_at = np.zeros((3, size))
        start = next(edge for edge in heat.stack.chart.edges if edge.destination == "overtake.pull_out")
        # Those left out only time the move: a person who pulls out early has not been vetoed.
        names = {name for name, _ in start.guards} - {"signalled", "close_enough"} | {"worth_passing"}
        self.guards = sum(1 << GUARD_NUMBERS[name] for name in names)
        heat.stack.wishes = self.wishes = np.zeros(size)

    def look(self, swerving: bool = False, running_up: bool = False) -> list[Opportunity]:
        """The opportunities that open on this tick. The flags are for a driver who steers."""
        stack, me = self.heat.stack, self.heat.engine.senses
        minds, scenes, time = stack.minds, stack.scenes, me["time"]
        behaviour, leader, holding = minds["behaviour"], minds["leader"], minds["holding"]

        cleared = self.open & self.barred & (holding & self.guards == self.guards) & (leader == self.leader)
        for w in np.flatnonzero(cleared).tolist():
            self.barred[w], self.current[w].allowed = False, True
            self._report(self.current[w])
        preparing = behaviour == PREPARE
        closing = preparing & (stack.config["closing_up"] > 0)
        self.chased[closing], self.chased_at[closing] = leader[closing], time[closing]

        jump = scenes["oncoming_next"] - self.oncoming
        self.oncoming[:] = scenes["oncoming_next"]
        if swerving:  # the answer is on its way, and belongs to the gap in which the move began
            return []
        behind = me["running"] & (leader != NOBODY) & (behaviour < PULL_OUT) & ~scenes["astray"]
        same = behind & (leader == self.leader)
        spent = same & ((jump > JUMP) | (time - self.since >= LONGEST))
        for w in np.flatnonzero(self.open & (spent | ~same | (jump < -JUMP))).tolist():
            if spent[w]:  # one that is cut short, say by a car coming into sight, was not turned down
                self.answer(w, False)
            del self.current[w]
            self.open[w], self.wishes[w] = False, 0.0

        opening = behind & ~self.open & ((behaviour <= FOLLOW) | preparing) & (scenes["passing_lanes"] > 0)
        opening &= (holding >> GUARD_NUMBERS["leader_near"] & 1 == 1) & (scenes["leader_speed"] >= BLOCKING)
        opening &= scenes["cruise_speed"] - scenes["leader_speed"] > HELD_UP
        opening &= scenes["marking_gap"] > LANE_CHANGE * me["speed"]
        opened = []
        for w in np.flatnonzero(opening).tolist():
            stirred = running_up or (self.chased[w] == leader[w] and time[w] - self.chased_at[w] < SETTLING)
            features = stack.features[w, : len(FEATURES)].copy()
            self.current[w] = Opportunity(w, float(time[w]), features, fair=not stirred)
            self.open[w], self.barred[w], self.leader[w], self.since[w] = True, True, leader[w], time[w]
            opened.append(self.current[w])
        return opened

    def answer(self, world: int, overtook: bool) -> None:
        """The first answer to an opportunity stands. A yes is the stack's wish for as long as it lasts."""
        if (opportunity := self.current.get(world)) and opportunity.overtook is None:
            opportunity.overtook, self.wishes[world] = overtook, overtook
            self._report(opportunity)

    def _report(self, opportunity: Opportunity) -> None:
        if opportunity.fair and opportunity.overtook is not None:
            self.report(opportunity)
