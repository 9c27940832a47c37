"""The two kinds of action, turned into the ego's controls."""

from typing import Any

import numpy as np

from passlane.decision.commands import (
    COMMANDS,
    FASTER,
    KEEP,
    LEFT,
    NOTCH,
    RIGHT,
    SLOWER,
    carry_out,
    take_actions,
)
from passlane.decision.config import Config
from passlane.decision.mind import Drive
from passlane.decision.stack import Stack
from passlane.scenarios.play.engine import Engine
from passlane.simulator.errors import InputError, suggestion
from passlane.simulator.records import Table, table
from passlane.simulator.units import brief

KINDS = ("continuous", "discrete")


class Actuator:
    def __init__(self, kind: str, config: Config, size: int) -> None:
        if kind not in KINDS:
            raise InputError(f"unknown kind of actions {brief(kind)}; {suggestion(kind, KINDS)}")
        self.discrete = kind == "discrete"
        self.config, self.drives = config.packed(), table(Drive, size)
        self.shape: tuple[int, ...] = () if self.discrete else (2,)

    def read(self, actions: Any, *batch: int) -> Table:
        """Actions as a [worlds, 1 or 2] array. `batch` is the number of worlds, if they come as a batch."""
        try:
            values = np.asarray(actions, np.float64)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(self.complaint(actions)) from None
        if values.shape != (*batch, *self.shape) and not (self.discrete and values.shape == (*batch, 1)):
            raise ValueError(self.complaint(actions) + (f", for {batch[0]} worlds" if batch else ""))
        return np.ascontiguousarray(values).reshape(-1, 1 if self.discrete else 2)

    def complaint(self, action: Any) -> str:
        wanted = f"a whole number from 0 to {len(COMMANDS) - 1}" if self.discrete else "two finite numbers"
        given = action.tolist() if isinstance(action, np.ndarray) else action
        return f"an action is {wanted}, got {brief(given)}"

    def apply(self, engine: Engine, actions: Table) -> int:
        """Set the running worlds' controls and return -1, or else return a world whose action is bad."""
        if (bad := take_actions(actions, engine.senses, engine.controls)) < 0 and self.discrete:
            carry_out(actions, engine.roads, engine.senses, self.drives, self.config, engine.controls)
        return bad

    def imitate(self, engine: Engine, stack: Stack, controls: Table) -> Table:
        """The actions that come nearest to what the stack would do."""
        if not self.discrete:
            return np.column_stack([controls["pedal"], controls["wheel"]])
        fresh, speed = engine.senses["time"] == 0, engine.senses["speed"]
        wanted = stack.minds["drive"]
        shortfall = (
            speed
            + wanted["acceleration"] / self.config["speed_gain"]
            - np.where(fresh, speed, self.drives["set_speed"])
        )
        turn = np.where(fresh, 0, wanted["lane"] - self.drives["lane"]) * engine.roads["side"]
        return np.select(
            [
                turn > 0,
                turn < 0,
                shortfall > 0.6 * NOTCH,
                shortfall < -0.4 * NOTCH - 0.2 * NOTCH * (wanted["acceleration"] > -0.2),
            ],
            [LEFT, RIGHT, FASTER, SLOWER],
            KEEP,
        )
