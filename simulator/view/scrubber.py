"""A window in which a finished episode is played, stepped and dragged in either direction."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

import pygame

from passlane.simulator.view.frame import Frame
from passlane.simulator.view.timeline import TimelinePainter
from passlane.simulator.view.window import FRAME_RATE, LONGEST_WAIT, Window

HELP = (
    "Drag the timeline   ·   Space: pause   ·   Left, Right: step (Shift: 1 s)   ·   Page Up, Page Down: "
    "transitions   ·   Home, End   ·   Up, Down: speed   ·   +, -: zoom   ·   Esc: quit"
)
LEAP = 1.0  # s
GRAB = 10  # pixels above the timeline that still take hold of it


@dataclass
class Scrubber:
    """The place in the episode, and what moves it."""

    window: Window
    painter: TimelinePainter
    step: float  # s
    time: float = 0.0
    dragging: bool = False

    @property
    def end(self) -> float:
        return self.painter.bands[0].end

    def advance(self, elapsed: float) -> None:
        """Obey the user, and play on for so many seconds unless it is paused."""
        for event in self.window.poll():
            if event.type == pygame.KEYDOWN:
                self._press(event.key, bool(event.mod & pygame.KMOD_SHIFT))
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
                self.dragging = self.painter.strip.inflate(0, 2 * GRAB).collidepoint(event.pos)
            elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
                self.dragging = False
            if self.dragging and event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION):
                self.go(self.painter.time_at(event.pos[0]))
        if not self.window.paused:
            self.time = min(self.time + elapsed * self.window.speed, self.end)
            self.window.paused = self.time == self.end

    def go(self, time: float) -> None:
        """Pause at the nearest tick."""
        self.time = min(max(round(time / self.step) * self.step, 0.0), self.end)
        self.window.paused = True

    def _press(self, key: int, shifted: bool) -> None:
        ticks, hair = self.time / self.step, 1e-6
        changes = [time for band in self.painter.bands for time, _ in band.states]
        match key:
            case pygame.K_RIGHT | pygame.K_PERIOD:
                self.go(self.time + LEAP if shifted else (math.floor(ticks + hair) + 1) * self.step)
            case pygame.K_LEFT | pygame.K_COMMA:
                self.go(self.time - LEAP if shifted else (math.ceil(ticks - hair) - 1) * self.step)
            case pygame.K_PAGEDOWN | pygame.K_RIGHTBRACKET:
                self.go(min((t for t in changes if t > self.time + self.step / 2), default=self.end))
            case pygame.K_PAGEUP | pygame.K_LEFTBRACKET:
                self.go(max((t for t in changes if t < self.time - self.step / 2), default=0.0))
            case pygame.K_HOME:
                self.go(0.0)
            case pygame.K_END:
                self.go(self.end)
            case pygame.K_SPACE if self.time > self.end - hair:
                self.time = 0.0


def scrub(
    frame_at: Callable[[float], Frame], painter: TimelinePainter, step: float, at: float | None
) -> None:
    """It stays open until it is dismissed. Given a time, it starts there, paused."""
    with closing(Window(painter, HELP)) as window:
        scrubber, clock = Scrubber(window, painter, step), pygame.time.Clock()
        if at is not None:
            scrubber.go(at)
        while not window.dismissed:
            window.present(frame_at(scrubber.time))
            while window.paused and not pygame.event.peek():  # a still picture need not be drawn again
                clock.tick(FRAME_RATE)
            scrubber.advance(min(clock.tick(FRAME_RATE) / 1000, LONGEST_WAIT))
