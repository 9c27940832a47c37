"""A person at the window, who either steers or only says when to pass."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from passlane.decision.config import Config
from passlane.decision.kinematics import lane_y
from passlane.decision.mind import FOLLOW, PULL_OUT
from passlane.decision.steering import COURSE_GAIN, CRAWL, STEEPEST
from passlane.scenarios.describe.scenario import Cases, Scenario
from passlane.scenarios.play.frames import frame_of
from passlane.scenarios.play.heat import Heat
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.record.drives import at_ease, sample
from passlane.scenarios.record.logbook import Logbook
from passlane.scenarios.record.opportunities import Opportunities
from passlane.scenarios.record.situations import EVERYDAY, in_turn
from passlane.simulator.dynamics import steering_lock
from passlane.simulator.jit import in_python
from passlane.simulator.records import Table
from passlane.simulator.road import DRY_GRIP
from passlane.simulator.state import EGO, NOBODY
from passlane.simulator.view.cockpit import Cockpit
from passlane.simulator.view.frame import Frame
from passlane.simulator.view.window import play_in

SIDEWAYS_SPEED, SIDEWAYS_ACCELERATION = 2.0, 3.0  # m/s and m/s², with the wheel right over
CENTRING = 0.6  # m/s towards the lane's centre per metre off it, with the wheel let go
THROTTLE, BRAKE = 0.8, 0.75  # of what the car can do, with the pedal right down
PEDAL_TRAVEL = 0.6  # s that a pedal takes to go down, so that tapping a key is gentle
IDLE = 8.0  # s with nothing to decide, after which an everyday situation gives way to the next
HURRY = 3  # times real time, while the car drives and no answer is awaited
FORWARD = "Fast forward to your next decision."
OFF_STAGE = 1e6  # m
RUN_UP = 2.0  # m/s faster than the leader, from which speeding up is a run-up


def record_person(situations: dict[str, Scenario], episodes: int, logbook: Logbook, steers: bool) -> None:
    names, seeds = list(situations), range(logbook.first_seed, logbook.first_seed + episodes)
    with closing(Cockpit.for_mode(steers)) as cockpit:
        for seed, [cases] in zip(seeds, in_turn(list(situations.values()), seeds, 1), strict=True):
            seat = Seat(cases, names[seed % len(names)], logbook, cockpit)
            title = f"Episode {seed - seeds.start + 1} of {episodes}"
            play_in(cockpit, seat.frames(title), float(seat.heat.engine.worlds["step"][0]))
            if cockpit.dismissed:
                return


class Seat:
    """One episode. While the person steers, the stack only watches, to describe the scene."""

    def __init__(self, cases: Cases, scenario: str, logbook: Logbook, cockpit: Cockpit) -> None:
        # A car that does not close up before a pass makes no run-up, so every answer can be kept.
        setup = load_setup(config=Config(closing_up=0))
        self.heat, self.seed = Heat([cases], setup), int(cases.seeds[0])
        self.logbook, self.cockpit, self.pedal = logbook, cockpit, 0.0
        self.patience = IDLE if scenario in EVERYDAY else math.inf
        self.chances = Opportunities(self.heat, lambda chance: logbook.note(scenario, self.seed, chance))

    def frames(self, title: str) -> Iterator[Frame]:
        heat, me, steers = self.heat, self.heat.engine.senses[0], self.cockpit.steers
        self.cockpit.take_press()  # one from between episodes was not meant for this road
        busy = 0.0
        for tick in heat.ticks():
            prompt = self._steer() if steers else self._ride()
            if self.chances.open[0] or not at_ease(heat)[0]:
                busy = me["time"]
            elif me["time"] - busy > self.patience:
                yield replace(self._frame(title), prompt="On to the next road.")
                return
            awaited = self.chances.open[0] and not self.chances.wishes[0]
            if steers or awaited or tick % HURRY == 0 or not me["running"]:
                yield replace(self._frame(title), prompt=prompt)

    def _frame(self, title: str) -> Frame:
        heat, logbook, steers = self.heat, self.logbook, self.cockpit.steers
        frame = frame_of(heat.engine, 0, None if steers else heat.stack)
        sight = heat.engine.senses["sight"][0]
        _hide_beyond(frame.actors, sight)
        if board := frame.dashboard:
            waiting = board.waiting_for if self.chances.wishes[0] else "you to say when to pass"
            board = replace(board, judge="YOU", waiting_for=board.waiting_for and waiting)
        tally = f"{title}   ·   {logbook.rows} saved   ·   you can see {sight:.0f} m"
        return replace(frame, title=tally, dashboard=board)

    def _ride(self) -> str:
        self.chances.look()
        if self.cockpit.take_press():
            self.chances.answer(0, True)
        if self.heat.stack.minds["behaviour"][0] >= PULL_OUT:
            return FORWARD
        if self.chances.wishes[0]:
            return "You said pass. The car goes when the guards allow: see WAITING FOR."
        return "Press Enter if you would pass in this gap." if self.chances.open[0] else FORWARD

    def _steer(self) -> str:
        engine, stack, cockpit = self.heat.engine, self.heat.stack, self.cockpit
        me, road, scene, control = engine.senses[0], engine.roads[0], stack.scenes[0], engine.controls[0]
        off_centre = me["y"] - in_python(lane_y)(engine.roads.view(np.recarray)[0], scene["lane"])
        turn = cockpit.wheel * road["side"]  # towards the passing side
        pulling_out = turn > 0 and me["vy"] > 0
        if pulling_out and off_centre + me["half_y"] > 0.5 * road["lane_width"]:
            self.chances.answer(0, True)
            self.chances.wishes[0] = 0.0
        running_up = me["acceleration"] > 0.5 and me["speed"] > scene["leader_speed"] + RUN_UP
        swerving = pulling_out or abs(me["vy"]) > 0.5 * SIDEWAYS_SPEED
        self.chances.look(swerving, running_up and stack.minds["following_time"][0] > PEDAL_TRAVEL)
        free = math.isinf(min(scene["yield_gap"], scene["line_gap"]))
        stack.minds["state"], stack.minds["behaviour"] = stack.chart.leaves.index("follow"), FOLLOW
        if at_ease(self.heat)[0] and free and not swerving:
            self.logbook.note_following(self.seed, sample(self.heat))

        # Keys are too coarse for a wheel, so they ask for a sideways speed and the car follows the bends.
        speed = max(me["speed"], CRAWL)
        drift = turn * SIDEWAYS_SPEED if turn else -CENTRING * off_centre
        sideways = COURSE_GAIN * (_within(drift, STEEPEST * speed) - speed * me["course"])
        curvature = me["bend"] + _within(sideways, SIDEWAYS_ACCELERATION) / speed**2
        lock = in_python(steering_lock)(me["speed"], me["length"], DRY_GRIP)
        self.pedal = cockpit.pedal and self.pedal + _within(
            cockpit.pedal - self.pedal, me["step"] / PEDAL_TRAVEL
        )
        control["pedal"] = self.pedal * (THROTTLE if self.pedal > 0 else BRAKE)
        control["wheel"] = road["side"] * _within(curvature / lock, 1.0)
        control["signal"], control["emergency"] = round(cockpit.wheel), False
        return "Drive as you would, and pass when you would." if me["time"] < 4 else ""


def _hide_beyond(actors: Table, sight: float) -> None:
    """A person must judge from what the car senses, or a model could not learn their reasons."""
    unseen = actors["s"] - actors["s"][EGO] > sight
    actors["serial"][unseen] = NOBODY
    for field in "s", "x":
        actors[field][unseen] += OFF_STAGE


def _within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
