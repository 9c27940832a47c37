"""The window on the screen, and its keys."""

import os
import sys
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field

import pygame

from passlane.simulator.errors import InputError
from passlane.simulator.view import style
from passlane.simulator.view.frame import Frame
from passlane.simulator.view.painter import FULL_SIZE, ZOOMS, Painter
from passlane.simulator.view.playback import Playback
from passlane.simulator.view.text import lettering, write

FRAME_RATE = 60
SPEEDS = (0.25, 8.0)
ZOOM_STEP = 2**0.25
HOLD = 2.0  # s for which the last frame stays
LONGEST_WAIT = 0.1  # s; after a longer stall, playback carries on rather than leaps
FOOTER = 24  # pixels, under the picture
HELP = "Space: pause   ·   Right: step   ·   Up, Down: speed   ·   +, -, wheel: zoom   ·   Esc: quit"
BLIND_DRIVERS = ("dummy", "offscreen", "evdev")


def has_display() -> bool:
    """Whether a window would be seen."""
    if not pygame.display.get_init():
        hints = "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"
        if sys.platform == "linux" and not any(map(os.environ.get, hints)):
            return False  # SDL would complain on standard error before finding that out
        try:
            pygame.display.init()
            return has_display()
        except pygame.error:
            return False
        finally:
            pygame.display.quit()
    return pygame.display.get_driver() not in BLIND_DRIVERS


@dataclass
class Window:
    """Opens when first given a frame. It holds only plain values, so it can be copied or pickled."""

    painter: Painter = field(default_factory=Painter)
    help: str = HELP
    paused: bool = False
    speed: float = 1.0  # times real time
    steps: int = 0  # single steps asked for and not yet taken
    dismissed: bool = False  # the user has asked to quit

    def open(self, title: str = "") -> pygame.Surface:
        try:
            pygame.display.init()
            if (screen := pygame.display.get_surface()) is None:
                width, height = self.painter.size
                if self.painter.size == FULL_SIZE:  # leave room for title bars on a small laptop
                    desktop = pygame.display.get_desktop_sizes()[0]
                    width, height = min(width, desktop[0]), min(height, desktop[1] - 4 * FOOTER)
                caption = "".join(filter(str.isprintable, title[:80]))
                pygame.display.set_caption(f"Passlane: {caption}" if caption else "Passlane")
                screen = pygame.display.set_mode((width, height + FOOTER), pygame.RESIZABLE)
                pygame.key.set_repeat(300, 50)
        except pygame.error as error:
            raise InputError(f"cannot open a window: {error}") from error
        return screen

    def present(self, frame: Frame) -> None:
        """Draw one frame at once."""
        screen = self.open(frame.title)
        width, height = self.painter.size = screen.get_width(), max(1, screen.get_height() - FOOTER)
        screen.blit(self.painter.draw(frame), (0, 0))
        screen.fill(style.CARD, (0, height, width, FOOTER))
        y = height + FOOTER / 2
        pace = "paused" if self.paused else f"speed x{self.speed:g}"
        write(screen, lettering(pace, 13, style.CAUTION if self.paused else style.WHITE), width - 16, y, 1)
        write(screen, lettering(self.help, 12, style.MUTED, width - 130), 16, y)
        pygame.display.flip()

    def poll(self) -> list[pygame.event.Event]:
        """Obey the keys pressed since the last call. Returns every event, for callers with more keys."""
        events = pygame.event.get() if pygame.display.get_init() else []
        for event in events:
            if event.type == pygame.QUIT:
                self.dismissed = True
            elif event.type == pygame.MOUSEWHEEL:
                self._zoom(event.y)
            elif event.type == pygame.KEYDOWN:
                self._press(event.key)
        return events

    def close(self) -> None:
        pygame.display.quit()

    def _press(self, key: int) -> None:
        match key:
            case pygame.K_ESCAPE | pygame.K_q:
                self.dismissed = True
            case pygame.K_SPACE:
                self.paused = not self.paused
            case pygame.K_RIGHT | pygame.K_PERIOD:
                self.paused = True
                self.steps += 1
            case pygame.K_UP:
                self.speed = min(2 * self.speed, SPEEDS[1])
            case pygame.K_DOWN:
                self.speed = max(self.speed / 2, SPEEDS[0])
            case pygame.K_PLUS | pygame.K_EQUALS | pygame.K_KP_PLUS:
                self._zoom(1)
            case pygame.K_MINUS | pygame.K_KP_MINUS:
                self._zoom(-1)

    def _zoom(self, notches: int) -> None:
        self.painter.zoom = min(max(self.painter.zoom * ZOOM_STEP**notches, ZOOMS[0]), ZOOMS[1])


def show(frames: Iterable[Frame], step: float) -> bool:
    """Play frames `step` seconds apart in real time. Returns whether they were played to the end."""
    with closing(Window()) as window:
        return play_in(window, frames, step)


def play_in(window: Window, frames: Iterable[Frame], step: float) -> bool:
    """As `show`, in a window that stays open."""
    playback, clock, held = Playback(frames), pygame.time.Clock(), 0.0
    while held < HOLD and not window.dismissed and (frame := playback.frame):
        window.present(frame)
        elapsed = min(clock.tick(FRAME_RATE) / 1000, LONGEST_WAIT)
        window.poll()
        while window.steps:
            window.steps -= 1
            playback.step()
        if not window.paused:
            held += elapsed * playback.ended
            playback.advance(elapsed * window.speed / step)
    return playback.ended
