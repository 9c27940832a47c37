"""A picture with a timeline of the states under it."""

from dataclasses import dataclass
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from passlane.simulator.view import style
from passlane.simulator.view.frame import Frame
from passlane.simulator.view.painter import Painter
from passlane.simulator.view.sketch import cached
from passlane.simulator.view.text import lettering, write

ROW, AXIS, NAMES, MARGIN = 22, 24, 92, 16  # pixels
MARK_SPACING = 70  # pixels, at least
MARK_STEPS = [digit * 10.0**power for power in range(-1, 7) for digit in (1, 2, 5)]  # s


class Band(NamedTuple):
    """One run's row."""

    name: str
    states: tuple[tuple[float, str], ...]  # each with the time at which it was entered; none with no chart
    end: float  # s


@dataclass
class TimelinePainter(Painter):
    bands: tuple[Band, ...] = ()  # the episode's own first, and then a ghost's

    @property
    def duration(self) -> float:
        return max(self.bands[0].end, 1e-3)

    @property
    def strip(self) -> Rect:
        height = min(ROW * len(self.bands) + AXIS, self.size[1] - 1)
        return Rect(0, self.size[1] - height, self.size[0], height)

    def time_at(self, x: float) -> float:
        return self.duration * min(max((x - NAMES) / _length(self.size[0]), 0.0), 1.0)

    def draw(self, frame: Frame) -> Surface:
        strip, surface = self.strip, Surface(self.size, depth=32)
        surface.blit(Painter((strip.width, strip.top), self.zoom).draw(frame), (0, 0))
        surface.blit(_strip(self.bands, self.duration, strip.size), strip)
        x = NAMES + round(_length(strip.width) * frame.time / self.duration)
        surface.fill(style.BACKDROP, (x - 2, strip.top, 5, ROW * len(self.bands)))
        surface.fill(style.WHITE, (x - 1, strip.top - 2, 3, ROW * len(self.bands) + 2))
        pygame.draw.polygon(
            surface, style.WHITE, [(x - 6, strip.top - 9), (x + 6, strip.top - 9), (x, strip.top)]
        )
        return surface


def _length(width: int) -> int:
    return max(1, width - NAMES - MARGIN)


@cached
def _strip(bands: tuple[Band, ...], duration: float, size: tuple[int, int]) -> Surface:
    surface, scale = Surface(size, depth=32), _length(size[0]) / duration
    surface.fill(style.BACKDROP)
    for row, band in enumerate(bands):
        name = lettering(band.name, 12, style.GHOST if row else style.ACCENT, NAMES - MARGIN - 6)
        write(surface, name, MARGIN, (row + 0.5) * ROW - 1)
        states = band.states or ((0.0, ""),)
        for (start, state), end in zip(states, [*(time for time, _ in states[1:]), band.end], strict=True):
            left, right = (round(scale * min(max(time, 0), duration)) for time in (start, end))
            if start <= duration:
                box = Rect(NAMES + left, row * ROW, max(2, right - left), ROW - 2)
                surface.fill(style.state_tint(state) if state else style.OUTLINE, box)
                words = state.rpartition(".")[2].replace("_", " ") or "no chart"
                label = lettering(words, 12, style.BACKDROP if state else style.WHITE)
                if label.get_width() + 2 < box.width:
                    write(surface, label, *box.center, align=0.5)
    step = next((step for step in MARK_STEPS if step * scale >= MARK_SPACING), duration)
    for mark in range(int(duration / step + 1e-6) + 1):
        x, y = NAMES + round(mark * step * scale), ROW * len(bands)
        surface.fill(style.MUTED, (x, y - 1, 1, 4))
        write(surface, lettering(f"{mark * step:g} s", 11, style.MUTED), x, y + 11, align=0.5)
    return surface
