"""The ghost car: a see-through ego from another run."""

import math

from pygame import Surface

from passlane.simulator.state import EGO
from passlane.simulator.view import style
from passlane.simulator.view.camera import Camera
from passlane.simulator.view.frame import Frame
from passlane.simulator.view.sketch import stamp
from passlane.simulator.view.sprites import Look, sprite
from passlane.simulator.view.text import tag

OPACITY = 150  # of 255
LEVEL = 0.5  # m along the road within which it is neither ahead nor behind


def draw_ghost(surface: Surface, camera: Camera, frame: Frame, label_size: float) -> None:
    """Its label says how far off it is, and waits at the edge of the picture while it is out of view."""
    if (ghost := frame.ghost) is None:
        return
    ego, lead = frame.actors[EGO], ghost.s - camera.s
    centre, area = camera.point(ghost.x, ghost.y), camera.area
    if camera.start < ghost.s < camera.end and camera.shows(centre, ego["length"]):
        look = Look(int(ego["kind"]), float(ego["length"]), float(ego["width"]), style.GHOST)
        picture = sprite(look, camera.scale, round(math.degrees(ghost.heading - camera.heading)) % 360).copy()
        picture.set_alpha(OPACITY)
        stamp(surface, picture, centre)
        x = centre.real
    else:
        x = area.right if lead > 0 else area.left
    if label_size:
        where = "level" if abs(lead) < LEVEL else f"{abs(lead):.0f} m {'ahead' if lead > 0 else 'behind'}"
        label = tag(f"{ghost.name}: {where}", label_size, style.BACKDROP, style.GHOST, area.width / 2)
        place = label.get_rect(midtop=(round(x), area.top + round(3.6 * label_size)))
        surface.blit(label, place.clamp(area.inflate(-label_size, 0)))
