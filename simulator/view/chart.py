"""The live state chart, laid out from its states: a row for the top level and a box for each parent."""

import math
from itertools import pairwise

from pygame import Rect, Surface

from passlane.simulator.view import style
from passlane.simulator.view.sketch import Sketch, cached
from passlane.simulator.view.style import Colour
from passlane.simulator.view.text import lettering, write

COLUMNS = 7  # states in a row, unless that would make more than about four rows
ALARMING = ("emergency", "abort")


def state_colour(state: str) -> Colour:
    return style.DANGER if state.endswith(ALARMING) else style.ACCENT


def arrange(states: tuple[str, ...], size: tuple[int, int]) -> tuple[dict[str, Rect], dict[str, Rect]]:
    """Where each leaf goes, and each parent's box."""
    families: dict[str, list[str]] = {"": []}
    for state in states:
        families.setdefault(state.rpartition(".")[0], []).append(state)
    most = max(COLUMNS, math.ceil(len(states) / 4))
    rows = [
        (parent, leaves[start : start + most])
        for parent, leaves in families.items()
        for start in range(0, len(leaves), most)
    ]
    leaves, boxes = {}, dict[str, Rect]()
    for index, (parent, row) in enumerate(rows):
        pitch = 0.97 * size[0] / max(4, *(len(row) for _, row in rows))
        rise = size[1] / max(2, len(rows))
        for column, state in enumerate(row):
            leaves[state] = Rect(0, 0, 0.77 * pitch, 0.38 * rise)
            x = size[0] / 2 + (column - (len(row) - 1) / 2) * pitch
            leaves[state].center = round(x), round((index + (0.5 if index else 0.25)) * rise)
        if parent:
            box = (
                leaves[row[0]].union(leaves[row[-1]]).inflate(0.22 * pitch, 0.44 * rise).move(0, 0.08 * rise)
            )
            boxes[parent] = box.union(boxes.get(parent, box))
    return leaves, boxes


@cached
def chart(
    states: tuple[str, ...],
    transitions: tuple[tuple[str, str], ...],
    state: str,
    previous: str,
    size: tuple[int, int],
    unit: float,
) -> Surface:
    """The active state is lit. Only its exits and the arrow just taken are drawn: all would be a thicket."""
    leaves, boxes = arrange(states, size)
    exits = [to for source, to in transitions if source == state != to and {source, to} <= leaves.keys()]
    sketch = Sketch(*size, fineness=3)
    sketch.surface.fill((*style.CARD, 0))
    sketch.middle = 0, 0

    def rounded(rect: Rect, fill: Colour, rim: Colour) -> None:
        for colour, inset in (rim, 0), (fill, 1.5 * unit):
            half = rect.height / 2 - inset
            sketch.box(colour, rect.left + inset, rect.right - inset, half, 9 * unit - inset, rect.centery)

    lit = state_colour(state)
    for parent, box in boxes.items():
        inside = state.startswith(parent + ".")
        rounded(box, style.BACKDROP, style.mix(style.CARD, lit, 0.55) if inside else style.RAISED)
    for to in exits:
        _arrow(sketch, leaves[state], leaves[to], style.shade(style.OUTLINE, 0.12), 1.2 * unit, unit)
    if previous != state and {previous, state} <= leaves.keys():
        _arrow(sketch, leaves[previous], leaves[state], style.CAUTION, 2.6 * unit, unit)
    for leaf, rect in leaves.items():
        rim = style.CAUTION if leaf == previous else style.OUTLINE if leaf in exits else style.RAISED
        rounded(rect, *((lit, lit) if leaf == state else (style.RAISED, rim)))

    picture = sketch.finish()
    for leaf, rect in leaves.items():
        near = leaf in exits or leaf == previous
        colour = style.BACKDROP if leaf == state else style.WHITE if near else style.MUTED
        name, letters = leaf.rpartition(".")[2].replace("_", " "), min(16 * unit, 0.7 * rect.height)
        write(picture, lettering(name, letters, colour, rect.width - 8 * unit), *rect.center, align=0.5)
    for parent, box in boxes.items():
        margin = box.bottom - max(rect.bottom for rect in leaves.values() if box.contains(rect))
        ink = lit if state.startswith(parent + ".") else style.MUTED
        label = lettering(parent.upper(), min(13 * unit, 0.8 * margin), ink, box.width / 2)
        write(picture, label, box.left + 16 * unit, box.bottom - margin / 2)
    return picture


def _arrow(sketch: Sketch, source: Rect, target: Rect, colour: Colour, width: float, unit: float) -> None:
    """A cubic curve through the gaps between states. Arrows in opposite directions keep apart."""
    start, end = complex(*source.center), complex(*target.center)
    along = math.copysign(1, end.real - start.real)
    if start.imag == end.imag and abs(end - start) < 2 * source.width:
        start += along * (source.width / 2 - 0.17j * source.height)
        end -= along * (source.width / 2 + 0.17j * source.height)
        leaving = (end - start) / 3
        arriving = -leaving
    else:
        if start.imag == end.imag:
            bow = source.height * min(1.7, 0.9 + 0.15 * abs(end - start) / source.width)
            leaving = arriving = (
                1j * bow if source.top < source.height else -1j * bow
            )  # the top row bows down
        else:
            leaving = 0.42j * (end.imag - start.imag)
            arriving = -leaving
        start += 0.5j * math.copysign(source.height, leaving.imag) + 0.12 * source.width
        end += 0.5j * math.copysign(source.height, arriving.imag) - 0.12 * source.width
    pulls = start + leaving, end + arriving
    curve = [
        (1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * pulls[0] + t * pulls[1]) + t**3 * end
        for t in (n / 48 for n in range(49))
    ]
    head = 5 * unit + 2 * width
    shaft = [point for point in curve if abs(point - end) > 0.8 * head] or [start]
    for here, there in pairwise(shaft):
        sketch.line(colour, here, there, width)
    back = head * (shaft[-1] - end) / (abs(shaft[-1] - end) or 1)
    sketch.line(colour, shaft[-1], end + 0.8 * back, width)
    sketch.polygon(colour, (end, end + back * (1 + 0.45j), end + back * (1 - 0.45j)))
