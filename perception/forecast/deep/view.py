"""A scene as each person in it sees it. Points are complex numbers, so a turn is a product."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from passlane.perception.forecast.windows import PREDICTED, SEEN

NEIGHBOURS = 6
REACH = 8.0  # m
SLOWEST_PACE = 0.25  # m a step; keeps a standing person's unit of length above zero


class View(NamedTuple):
    """Tracks from where each person is now, along their heading, in units of their pace."""

    own: np.ndarray  # [people, SEEN]
    others: np.ndarray  # [people, NEIGHBOURS, SEEN], zero where absent
    present: np.ndarray  # [people, NEIGHBOURS]
    unit: np.ndarray  # [people]; times this, a point is back in metres and the scene's axes


def to_points(pairs: np.ndarray) -> np.ndarray:
    return pairs[..., 0] + 1j * pairs[..., 1]


def to_pairs(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points)[..., None].view(points.real.dtype)


def gather(tracks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each track and its nearest neighbours' pasts, from where its person was last seen, and which exist."""
    now = tracks[:, SEEN - 1]
    # Rounded, so that equally near neighbours are chosen alike wherever the origin lies.
    places = to_pairs(now - now[0]).round(5)
    distance, nearest = KDTree(places).query(places, range(2, NEIGHBOURS + 2), distance_upper_bound=REACH)
    present = np.isfinite(distance)
    others = tracks[np.where(present, nearest, 0), :SEEN] - now[:, None, None]
    return (tracks - now[:, None]).astype(np.complex64), others.astype(np.complex64), present


def look(own: np.ndarray, others: np.ndarray, present: np.ndarray) -> View:
    """Turn and scale gathered pasts, so that one lesson serves every heading and speed."""
    stride = (own[:, -1] - own[:, -3]) / 2
    heading = stride + 0.01 * (own[:, -1] - own[:, 0])
    heading = np.where(abs(heading) > 1e-6, heading, 1)
    unit = heading / abs(heading) * np.hypot(abs(stride), SLOWEST_PACE)
    return View(own / unit[:, None], others * (present / unit[:, None])[..., None], present, unit)


def straight_on(view: View) -> np.ndarray:
    """[people, PREDICTED] points at constant velocity. Networks learn the departure from these."""
    return (view.own[:, -1:] - view.own[:, -2:-1]) * np.arange(1, PREDICTED + 1, dtype=np.float32)


def in_metres(view: View, departures: np.ndarray) -> np.ndarray:
    """[people, samples, PREDICTED] departures as points in the scene's axes, from each person's place."""
    return (departures + straight_on(view)[:, None]) * view.unit[:, None, None]
