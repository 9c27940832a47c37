"""Counter-based random numbers: each is a pure function of a key and a count."""

import numpy as np

from passlane.simulator.jit import inner
from passlane.simulator.state import World

_ONE = np.uint64(1)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)
_27, _30, _31, _11 = np.uint64(27), np.uint64(30), np.uint64(31), np.uint64(11)


@inner
def scramble(key: np.uint64, count: np.uint64) -> np.uint64:
    """SplitMix64. In Python it takes arrays."""
    bits = key + (count + _ONE) * _GOLDEN
    bits = (bits ^ (bits >> _30)) * _FIRST
    bits = (bits ^ (bits >> _27)) * _SECOND
    return bits ^ (bits >> _31)


@inner
def fraction(bits: np.uint64) -> float:
    """Random bits as a number in [0, 1)."""
    return (bits >> _11) * 2.0**-53


@inner
def draw(world: World, low: float, high: float) -> float:
    """The world's next uniform number."""
    world.draws += _ONE
    return low + (high - low) * fraction(scramble(world.key, world.draws))
