"""A fitted network as plain arrays, and its evaluation in NumPy and in a kernel."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from passlane.simulator.jit import inner

Floats: TypeAlias = NDArray[np.float64]

MAX_SIZE = {"features": 1024, "centres": 1024, "regions": 64}
_AXES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["low", "high", "mean", "scale", "sharpness", "slopes", "margin"], ("features",)),
    **dict.fromkeys(["region_low", "region_high"], ("regions", "features")),
    "centres": ("centres", "features"),
    "weights": ("centres",),
    "bias": (),
}
# Within this magnitude, and with divisors above its inverse, no logit can overflow.
MAX_VALUE = 1e100

# Rows of the packed array. The centres follow, then each region's low and high corners. The spare last
# column holds the bias (in the row of slopes), the count of centres (sharpness) and each centre's weight.
_LOW, _HIGH, _MEAN, _SLOPE, _SHARPNESS, _PER_MARGIN, _CENTRES = range(7)


@dataclass(frozen=True, eq=False)
class Network:
    """A binary classifier. With `z = (clip(x, low, high) - mean) / scale`, its log-odds are

        bias + slopes . z + sum over k of weights[k] * exp(-|(z - centres[k]) * sharpness|^2 / 2)

    `sharpness` is one over each feature's width, so zero ignores a feature. The training data lie in a
    few boxes, the regions. A point is familiar if it is within `margin` of one in every feature.
    """

    low: Floats
    high: Floats
    mean: Floats
    scale: Floats
    centres: Floats
    sharpness: Floats
    weights: Floats
    slopes: Floats
    bias: Floats
    region_low: Floats
    region_high: Floats
    margin: Floats

    def __post_init__(self) -> None:
        sizes: dict[str, int] = {}
        for name, axes in _AXES.items():
            object.__setattr__(self, name, _checked(name, getattr(self, name), axes, sizes))
        for name in ("scale", "margin"):
            if getattr(self, name).min() < 1 / MAX_VALUE:
                raise ValueError(f"the network's '{name}' must be positive, at least {1 / MAX_VALUE:g}")
        if (self.low > self.high).any() or (self.region_low > self.region_high).any():
            raise ValueError("the network has a low bound above its high bound")

    @property
    def feature_count(self) -> int:
        return len(self.mean)

    def arrays(self) -> dict[str, Floats]:
        """The fields by name. `Network(**arrays)` is the same network."""
        return {name: getattr(self, name) for name in _AXES}

    def standardised(self, rows: Floats) -> Floats:
        return (np.clip(rows, self.low, self.high) - self.mean) / self.scale

    def log_odds(self, rows: Floats) -> Floats:
        points = self.standardised(rows)
        hidden = activations(points, self.centres, self.sharpness)
        return self.bias + points @ self.slopes + hidden @ self.weights

    def region_distances(self, rows: Floats) -> Floats:
        """How many margins each row lies outside each region, in its worst feature: [rows, regions]."""
        outside = [
            (np.maximum(low - rows, rows - high) / self.margin).max(axis=1, initial=0)
            for low, high in zip(self.region_low, self.region_high, strict=True)
        ]
        return np.column_stack(outside)

    def familiarity(self, rows: Floats) -> Floats:
        """2 inside a region, 1 at one margin from the nearest, and towards 0 beyond."""
        return 2 / (1 + self.region_distances(rows).min(axis=1))

    def packed(self) -> Floats:
        """The network as `evaluate` reads it: always 2-D, float64 and C-contiguous."""
        centres = self.mean + self.centres * self.scale
        corners = np.stack([self.region_low, self.region_high], axis=1).reshape(-1, self.feature_count)
        slopes, sharpness = self.slopes / self.scale, self.sharpness / self.scale
        rows = np.vstack(
            [self.low, self.high, self.mean, slopes, sharpness, 1 / self.margin, centres, corners]
        )
        packed = np.zeros((len(rows), self.feature_count + 1))
        packed[:, :-1] = rows
        packed[_SLOPE, -1] = self.bias
        packed[_SHARPNESS, -1] = len(centres)
        packed[_CENTRES : _CENTRES + len(centres), -1] = self.weights
        return packed


def _checked(name: str, given: object, axes: tuple[str, ...], sizes: dict[str, int]) -> Floats:
    """A read-only copy. `sizes` collects each axis's length from the first array that has it."""
    values = np.asarray(given)
    if values.dtype.kind not in "fiu":
        raise ValueError(f"the network's '{name}' must hold real numbers, not {values.dtype}")
    if values.ndim != len(axes):
        raise ValueError(f"the network's '{name}' must have {len(axes)} dimensions, not {values.ndim}")
    for axis, size in zip(axes, values.shape, strict=True):
        if not 1 <= size <= MAX_SIZE[axis]:
            raise ValueError(f"the network's '{name}' has {size} {axis}; 1 to {MAX_SIZE[axis]} are allowed")
        if sizes.setdefault(axis, size) != size:
            raise ValueError(f"the network's '{name}' has {size} {axis}, but the rest has {sizes[axis]}")
    values = values.astype(np.float64)
    if not (np.abs(values) <= MAX_VALUE).all():
        raise ValueError(f"the network's '{name}' must be finite, and at most {MAX_VALUE:g} in size")
    values.flags.writeable = False
    return values


def activations(points: Floats, centres: Floats, sharpness: Floats) -> Floats:
    """The hidden layer at standardised points: [points, centres]."""
    points, centres = points * sharpness, centres * sharpness
    exponent = points @ centres.T
    exponent -= 0.5 * np.einsum("ij,ij->i", points, points)[:, None]
    exponent -= 0.5 * np.einsum("ij,ij->i", centres, centres)
    # The floor keeps products of activations out of the subnormal range, where arithmetic is slow.
    return np.exp(exponent.clip(-40, 0, out=exponent), out=exponent)


@inner
def evaluate(packed: Floats, features: Floats) -> tuple[float, float]:
    """The probability and the familiarity of one point. Extra features are ignored; a NaN gives zeros."""
    count = packed.shape[1] - 1
    regions = _CENTRES + int(packed[_SHARPNESS, count])
    log_odds = packed[_SLOPE, count]
    for j in range(count):
        if math.isnan(features[j]):
            return 0.0, 0.0
        clipped = min(max(features[j], packed[_LOW, j]), packed[_HIGH, j])
        log_odds += packed[_SLOPE, j] * (clipped - packed[_MEAN, j])
    for centre in range(_CENTRES, regions):
        squared = 0.0
        for j in range(count):
            clipped = min(max(features[j], packed[_LOW, j]), packed[_HIGH, j])
            offset = (clipped - packed[centre, j]) * packed[_SHARPNESS, j]
            squared += offset * offset
        log_odds += packed[centre, count] * math.exp(-0.5 * squared)
    nearest = math.inf
    for region in range(regions, len(packed), 2):
        distance = 0.0
        for j in range(count):
            outside = max(packed[region, j] - features[j], features[j] - packed[region + 1, j])
            distance = max(distance, outside * packed[_PER_MARGIN, j])
        nearest = min(nearest, distance)
    return 1 / (1 + math.exp(-log_odds)), 2 / (1 + nearest)
