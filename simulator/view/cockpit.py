"""A window that a person drives from, with the keyboard or a gamepad."""

from dataclasses import dataclass, field, replace
from typing import Self

import pygame

from passlane.simulator.view.frame import Frame
from passlane.simulator.view.painter import Painter
from passlane.simulator.view.window import Window

COMMON_HELP = "   ·   Space or Start: pause   ·   +, -: zoom   ·   Esc: finish"
RIDING_HELP = "Enter or button A: pass now   ·   Up, Down: playback speed" + COMMON_HELP
STEERING_HELP = (
    "Up, Down: faster, brake   ·   Left, Right: steer   ·   or WASD, or the left stick" + COMMON_HELP
)
FASTER, SLOWER = {pygame.K_UP, pygame.K_w}, {pygame.K_DOWN, pygame.K_s}
LEFT, RIGHT = {pygame.K_LEFT, pygame.K_a}, {pygame.K_RIGHT, pygame.K_d}
PASS_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER)
PASS_BUTTON, PAUSE_BUTTON = 0, 7
ACROSS, ALONG = 0, 1  # the left stick's axes
DEAD_ZONE = 0.15
ZOOM = 0.5  # far enough out to see a leader when it is time to decide


@dataclass
class Cockpit(Window):
    steers: bool = False
    pressed: bool = False  # "pass now", and not yet taken
    held: set[int] = field(default_factory=set)
    axes: dict[int, float] = field(default_factory=dict)
    pads: list[object] = field(default_factory=list)  # a gamepad reports only while it is kept open

    @classmethod
    def for_mode(cls, steers: bool) -> Self:
        """It starts paused, so that the person can read the keys."""
        pygame.joystick.init()
        return cls(
            Painter(zoom=ZOOM), help=STEERING_HELP if steers else RIDING_HELP, steers=steers, paused=True
        )

    @property
    def wheel(self) -> float:
        """From -1 to 1, positive to the left."""
        return self._control(LEFT, RIGHT, ACROSS)

    @property
    def pedal(self) -> float:
        """From -1 to 1, positive for faster."""
        return self._control(FASTER, SLOWER, ALONG)

    def take_press(self) -> bool:
        pressed, self.pressed = self.pressed, False
        return pressed

    def present(self, frame: Frame) -> None:
        super().present(
            replace(frame, prompt="Press Space to drive. The keys are below.") if self.paused else frame
        )

    def poll(self) -> list[pygame.event.Event]:
        events = super().poll()
        for event in events:
            match event.type:
                case pygame.KEYUP:
                    self.held.discard(event.key)
                case pygame.JOYDEVICEADDED:
                    self.pads.append(pygame.joystick.Joystick(event.device_index))
                case pygame.JOYDEVICEREMOVED:
                    self.axes.clear()
                case pygame.JOYAXISMOTION:
                    self.axes[event.axis] = event.value
                case pygame.JOYBUTTONDOWN:
                    self.pressed |= event.button == PASS_BUTTON and not self.paused
                    self.paused ^= event.button == PAUSE_BUTTON
        return events

    def _press(self, key: int) -> None:
        if self.steers and key in FASTER | SLOWER | LEFT | RIGHT:
            self.held.add(key)
        elif key in PASS_KEYS:
            self.pressed |= not self.paused
        else:
            super()._press(key)

    def _control(self, more: set[int], less: set[int], axis: int) -> float:
        stick = -self.axes.get(axis, 0.0)
        return bool(self.held & more) - bool(self.held & less) or stick * (abs(stick) > DEAD_ZONE)
