"""Text that fits where it is put, whatever characters it holds."""

import textwrap
from bisect import bisect_right
from functools import lru_cache

import pygame
from pygame import Rect, Surface

from passlane.simulator.errors import printable
from passlane.simulator.view.sketch import cached, plate
from passlane.simulator.view.style import Colour

LONGEST = 400  # characters; no line or paragraph has room for more
FINENESS = 3  # text is set this much larger and shrunk, since whole-pixel spacing looks uneven


@lru_cache(maxsize=32)
def _open_font(size: int) -> pygame.font.Font:
    pygame.font.init()
    # Pygame shrinks its own font to 11/16 of the size asked for.
    return pygame.font.Font(None, size * 16 // 11 + 1)


def _font(size: float) -> pygame.font.Font:
    large = round(FINENESS * max(4, size))
    try:
        _open_font(large).size("")
    except pygame.error:  # pygame.quit() has closed every font
        _open_font.cache_clear()
    return _open_font(large)


def _clean(text: str) -> str:
    return printable(text[:LONGEST].replace("\n", " "))


@cached
def lettering(text: str, size: float, colour: Colour, room: float = 4000) -> Surface:
    """One line, cut short with an ellipsis if it is wider than `room` pixels."""
    font, text, room = _font(size), _clean(text), FINENESS * room
    width = font.size(text)[0]
    if width > room:
        fitting = bisect_right(range(len(text)), room, key=lambda n: font.size(text[:n] + "…")[0])
        text = text[: fitting - 1].rstrip() + "…" if fitting else ""
    large = font.render(text if width and text else " ", True, colour)
    return pygame.transform.smoothscale(large, [max(1, side // FINENESS) for side in large.get_size()])


def write(surface: Surface, line: Surface, x: float, y: float, align: float = 0.0) -> Rect:
    """Put a line's middle at height y, and its left end (align 0), centre (0.5) or right end (1) at x."""
    rect = line.get_rect(left=round(x - align * line.get_width()), top=round(y - 0.47 * line.get_height()))
    surface.blit(line, rect)
    return rect


@cached
def paragraph(text: str, size: float, colour: Colour, room: int, lines: int) -> Surface:
    """Wrapped text, in smaller letters if it needs more than so many lines."""
    text, height = _clean(text), round(1.3 * size * lines)
    for smaller in size, 0.9 * size, 0.8 * size:
        font = _font(smaller)
        for columns in range(round(2.6 * room / smaller) + 1, 0, -2):
            rows = textwrap.wrap(text, columns)
            if all(font.size(row)[0] <= FINENESS * room for row in rows):
                break
        most = int(lines * size / smaller + 0.01)
        if len(rows) <= most:
            break
    picture = Surface((room, height), pygame.SRCALPHA)
    for index, row in enumerate([*rows[: most - 1], " ".join(rows[most - 1 :])]):
        write(picture, lettering(row, smaller, colour, room), 0, (index + 0.5) * height / most)
    return picture


@cached
def tag(text: str, size: float, colour: Colour, background: Colour, room: float) -> Surface:
    """A line on a rounded plate."""
    line = lettering(text, size, colour, room - 1.3 * size)
    picture = plate(line.get_width() + round(1.3 * size), round(1.7 * size), background, 0.5 * size).copy()
    write(picture, line, *picture.get_rect().center, align=0.5)
    return picture
