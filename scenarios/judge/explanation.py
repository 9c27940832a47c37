"""Watching one episode, to say what kept the ego from overtaking: over all of it, and at chosen times."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from passlane.decision.chart import GUARD_NUMBERS, load_chart
from passlane.decision.mind import (
    ABORT,
    BEHAVIOURS,
    EMERGENCY,
    FOLLOW,
    PASS,
    PREPARE,
    PULL_OUT,
    RETURN,
)
from passlane.decision.reasons import Finding, Transition, hindrances, holds
from passlane.decision.stack import Stack
from passlane.decision.wishes import Feature, weigh_features
from passlane.decision.wording import DOINGS
from passlane.scenarios.play.heat import Heat
from passlane.simulator.errors import InputError
from passlane.simulator.state import ENDINGS, NOBODY

MODEL_GUARDS = ("driver_wants", "model_is_familiar")


@dataclass(frozen=True)
class Leader:
    name: str
    gap: float  # m
    speed: float  # m/s


@dataclass(frozen=True)
class Moment:
    """The answer to "why is it not overtaking?" at one tick."""

    time: float  # s
    speed: float  # m/s
    leader: Leader | None
    answer: str
    findings: list[Finding]
    state: str | None = None  # None if no chart drives
    entered_by: Transition | None = None
    overtaking: bool | None = None
    features: list[Feature] = field(default_factory=list)  # if the driver model is what objects


@dataclass
class Holdup:
    """One thing that kept it behind a vehicle."""

    guard: str
    meaning: str
    spans: list[list[float]]  # each from a time to a time
    duration: float = 0.0  # s in all


class Explainer:
    """Of a heat of one episode."""

    def __init__(self, heat: Heat, times: Sequence[float] = ()) -> None:
        for time in times:
            if not 0 <= time < np.inf:
                raise InputError(f"--at {time:g}: give a time in seconds, from 0")
        self.heat, self.times = heat, times
        self.moments: list[Moment] = []
        self.idle: list[list[float]] = []  # the spans of time in which a storyboard drove
        self._holdups: dict[str, Holdup] = {}

    @property
    def holdups(self) -> list[Holdup]:
        return sorted(self._holdups.values(), key=lambda holdup: holdup.spans[0][0])

    def watch(self, ticks: Iterator[int]) -> Iterator[int]:
        heat, world = self.heat, self.heat.engine.worlds[0]
        step = float(world["step"])
        wanted = {round(min(time / step, 2**31)): time for time in self.times}
        for tick in ticks:
            time, idle = round(tick * step, 9), heat.engine.senses["idle"][0]
            if idle and not world["ended"]:
                _extend(self.idle, time, step)
            elif heat.thinks and not world["ended"] and heat.stack.minds["behaviour"][0] in (FOLLOW, PREPARE):
                self._note_holdups(time, step)
            if wanted.pop(tick, None) is not None:
                moment = _staged_moment if idle else _chart_moment if heat.thinks else _policy_moment
                self.moments.append(moment(heat))
            yield tick
        if wanted:
            raise InputError(
                f"--at {min(wanted.values()):g}: the episode runs from 0 to {world['time']:g} s"
                f" (ended by {ENDINGS[world['ended']]})"
            )

    def _note_holdups(self, time: float, step: float) -> None:
        for each in _hindrances(self.heat.stack):
            holdup = self._holdups.setdefault(each.meaning, Holdup(each.guard, each.meaning, []))
            _extend(holdup.spans, time, step)
            holdup.duration = round(holdup.duration + step, 9)


def _extend(spans: list[list[float]], time: float, step: float) -> None:
    if not spans or spans[-1][1] < time - step / 2:
        spans.append([time, time])
    spans[-1][1] = round(time + step, 9)


def _hindrances(stack: Stack) -> list[Finding]:
    mind = stack.minds[0]
    tried = not mind["transitions"] or mind["entered"] < mind["decided"]
    return hindrances(stack.chart, stack.chart.leaves[mind["state"]], stack.checks[0], tried)


def _chart_moment(heat: Heat) -> Moment:
    stack, world = heat.stack, heat.engine.worlds[0]
    mind, checks = stack.minds[0], stack.checks[0]
    state, behaviour = stack.chart.leaves[mind["state"]], mind["behaviour"]
    last = stack.transition(0, mind["transitions"] - 1) if mind["transitions"] else None
    doing, findings = DOINGS[BEHAVIOURS[behaviour]], last.findings if last else []
    if not mind["acted"]:
        answer = "The episode is over before it has decided anything."
    elif behaviour in (PULL_OUT, PASS):
        answer = f"It is overtaking: it is {doing}."
    elif behaviour == EMERGENCY and mind["fleeing"]:
        answer, findings = "It is fleeing from the oncoming lane, where somebody races up behind it.", []
    elif behaviour == RETURN:
        answer = f"It is {doing}, and starts no pass until it is back in lane."
    elif (
        behaviour == ABORT
        and last
        and stack.chart.behaviours[stack.chart.leaves.index(last.source)] == EMERGENCY
    ):
        answer, findings = "It is getting back to its own lane after an emergency.", []
    elif behaviour == ABORT:
        answer = f"It is {doing}" + (", because:" if findings else ".")
    elif findings := _hindrances(stack):
        answer = "It is not overtaking, because:"
    else:
        answer = (
            "No guard is against a pass, but the chart takes one transition a tick, and has more to take."
        )
    if behaviour in (PULL_OUT, PASS, RETURN):
        findings = []
    features = []
    if any(each.guard in MODEL_GUARDS and each.has is not None for each in findings) and behaviour <= PREPARE:
        threshold = checks[GUARD_NUMBERS["driver_wants"], 1]
        features = weigh_features(heat.setup.logic.model, stack.features[0], threshold)
    # Nothing is decided at the last tick, so what stands is the decision before it.
    seen = _seen(heat, stack if not world["ended"] else _onlooker(heat))
    return Moment(*seen, answer, findings, state, last, bool(behaviour in (PULL_OUT, PASS)), features)


def _staged_moment(heat: Heat) -> Moment:
    return Moment(*_seen(heat, _onlooker(heat)), "The file is driving it, so no policy has a say.", [])


def _policy_moment(heat: Heat) -> Moment:
    """A policy gives no reasons. What the built-in guards make of the same scene is the next best thing."""
    stack = _onlooker(heat)
    checks, findings = stack.checks[0], []
    answer = "No chart drives it, so its reasons are unknown."
    if stack.scenes["astray"][0]:
        answer += " It is in the oncoming lane."
    elif not holds("leader_near", checks):
        answer += " No vehicle is near enough to hold it up."
    else:
        # The driver model is left out: its answer depends on how long it has been following.
        found = hindrances(stack.chart, "follow", checks)
        findings = [each for each in found if each.guard not in MODEL_GUARDS]
        answer += " The built-in guards would " + (
            "not pass now, because:" if findings else "allow a pass now."
        )
    return Moment(*_seen(heat, stack), answer, findings)


def _onlooker(heat: Heat) -> Stack:
    """A fresh stack that has looked at this tick, and changed nothing."""
    engine, stack = heat.engine, Stack(replace(heat.setup.logic, chart=load_chart()), 1)
    senses = engine.senses.copy()
    senses["running"], senses["idle"] = True, False
    stack.decide(engine.roads, engine.sections, senses, engine.tracks.copy(), engine.controls.copy())
    return stack


def _seen(heat: Heat, stack: Stack) -> tuple[float, float, Leader | None]:
    engine, scene, leader = heat.engine, stack.scenes[0], None
    if scene["leader"] != NOBODY:
        name = engine.name_of_track(0, scene["leader"])
        leader = Leader(name, max(0.0, float(scene["leader_gap"])), float(scene["leader_speed"]))
    return round(float(engine.worlds["time"][0]), 9), float(engine.senses["speed"][0]), leader
