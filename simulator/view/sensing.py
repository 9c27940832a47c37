"""What realistic sensors make of the world: their fields of view, the shadows in them, and the tracks."""

import cmath
import math
from collections.abc import Iterable

import pygame
from pygame import Surface

from passlane.simulator.view import style
from passlane.simulator.view.camera import Camera
from passlane.simulator.view.frame import Percept, Sighted

SHADOW = (8, 10, 24, 105)
MARGIN = 0.35  # m between a track's box and its frame
LOST = 0.25  # s unseen, from which a track is drawn as only remembered


def track_colour(track: Sighted) -> style.Colour:
    return style.REMEMBERED if track.unseen > LOST else style.GO


def draw_fields(surface: Surface, camera: Camera, percept: Percept, screens: Iterable[list[complex]]) -> None:
    """Darken what no sensor covers, and what lies behind the screens, which are boxes' corners."""
    eye, far = camera.point(percept.x, percept.y), 2 * math.hypot(*camera.area.size)
    veil, rims = Surface(surface.get_size(), pygame.SRCALPHA), []
    veil.fill(SHADOW)
    for field in percept.fields:
        middle, radius = (
            camera.heading - percept.heading - field.towards,
            min(far, field.reach * camera.scale),
        )
        arc = [eye + cmath.rect(radius, middle + field.half_angle * step / 24) for step in range(-24, 25)]
        rim = _pairs(arc if field.half_angle >= math.pi else [eye, *arc])
        pygame.draw.polygon(veil, (0, 0, 0, 0), rim)
        rims.append((style.SENSORS[field.sensor], rim))
    for corners in screens:
        ordered = sorted(corners, key=lambda corner: cmath.phase((corner - eye) / (corners[0] - eye or 1)))
        ends = [eye + cmath.rect(far, cmath.phase(corner - eye)) for corner in reversed(ordered)]
        pygame.draw.polygon(veil, SHADOW, _pairs([ordered[0], ordered[-1], *ends]))
    for colour, rim in rims:
        pygame.draw.lines(veil, (*colour, 150), True, rim)
    surface.blit(veil, (0, 0))


def draw_tracks(surface: Surface, camera: Camera, percept: Percept) -> None:
    """A frame that grows with the doubt of its place, and dots along a person's forecast."""
    width = max(1, round(0.14 * camera.scale))
    for track in percept.tracks:
        if not camera.start < track.s < camera.end:
            continue
        centre, left = camera.rung(track.s)
        along, across = track.half_s + MARGIN + min(track.sigma, 10.0), track.half_d + MARGIN
        corners = [
            centre + (track.d + side * across - 1j * nose * along) * left
            for nose, side in ((1, 1), (1, -1), (-1, -1), (-1, 1))
        ]
        pygame.draw.lines(surface, track_colour(track), True, _pairs(corners), width)
        for point in _pairs(camera.place(s, d) for s, d in track.forecast):
            pygame.draw.circle(surface, track_colour(track), point, 1.5 * width)


def _pairs(points: Iterable[complex]) -> list[tuple[float, float]]:
    return [(point.real, point.imag) for point in points]
