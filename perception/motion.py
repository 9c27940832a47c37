"""A Kalman filter for motion along one axis. It is calm until a measurement surprises it."""

import math

from passlane.simulator.jit import inner
from passlane.simulator.records import Record

SURPRISE = 4.4  # standard deviations
SHARP = 0.1  # m², the variance of a position that is exact enough to show a manoeuvre
ONSET = 0.15  # s for which a manoeuvre is taken to have shown in the speed, once it shows in the position
JUMPED = 1.0  # m/s of doubt that a jump adds to the speed
SUDDEN = 7.0  # m/s², the most acceleration that one surprise is put down to


class Motion(Record):
    p: float  # m
    v: float  # m/s
    a: float  # m/s²
    pp: float  # their covariances
    pv: float
    pa: float
    vv: float
    va: float
    aa: float


@inner
def begin(m: Motion, p: float, v: float, sigma_v: float, sigma_a: float) -> None:
    """The position counts for nothing until it is measured."""
    m.p, m.v, m.a = p, v, 0.0
    m.pp, m.vv, m.aa = 1e6, sigma_v * sigma_v, sigma_a * sigma_a
    m.pv = m.pa = m.va = 0.0


@inner
def predict(m: Motion, t: float, kept: float, wander_v: float, wander_a: float) -> None:
    """Move on by t, keeping a share of the acceleration. The wanders are variances gained per second."""
    h = 0.5 * t * t
    m.p, m.v, m.a = m.p + t * m.v + h * m.a, m.v + t * m.a, kept * m.a
    pv, pa, va = m.pv + t * m.vv + h * m.va, m.pa + t * m.va + h * m.aa, m.va + t * m.aa
    m.pp += t * (m.pv + pv) + h * (m.pa + pa)
    m.vv += t * (m.va + va + wander_v)
    m.pv, m.pa, m.va, m.aa = pv + t * pa, kept * pa, kept * va, kept * kept * m.aa + t * wander_a


@inner
def measure_position(m: Motion, p: float, variance: float, age: float, stride: float, trusted: bool) -> None:
    """Take in where it was `age` seconds ago.

    A surprise is a manoeuvre if it is within `stride`, and else a jump, which says nothing of the speed.
    From a source that is not trusted it is ignored.
    """
    error, before = p - m.p + age * (m.v - 0.5 * age * m.a), 0.0
    if error * error > SURPRISE * SURPRISE * (m.pp + variance):
        if not trusted:
            return
        if variance < SHARP and abs(error) < stride:
            before = m.v if m.v * m.v > m.vv else 0.0
            _loosen(m, abs(error), abs(error) / ONSET, abs(error) / (2 * ONSET * ONSET))
        elif variance < SHARP:
            m.pp, m.vv = m.pp + 10 * error * error, m.vv + JUMPED * JUMPED
    _correct(m, error, variance, 1.0, -age, 0.5 * age * age)
    if m.v * before < 0:  # one surprise can show that it has stopped, but not that it has turned back
        m.v = m.a = 0.0


@inner
def measure_speed(m: Motion, v: float, variance: float, age: float, trusted: bool) -> None:
    error = v - m.v + age * m.a
    if error * error > SURPRISE * SURPRISE * (m.vv + variance):
        if not trusted:
            return
        _loosen(m, 0.5 * ONSET * abs(error), 1.3 * abs(error), abs(error) / ONSET)
    _correct(m, error, variance, 0.0, 1.0, -age)


@inner
def lean(m: Motion, way: float) -> None:
    """Take in that it is not where it was expected, but may be somewhere to that side."""
    _correct(m, way * math.sqrt(m.pp), 3 * m.pp, 1.0, 0.0, 0.0)


@inner
def _loosen(m: Motion, p: float, v: float, a: float) -> None:
    """Allow for a manoeuvre that has just made about these differences."""
    a = min(a, SUDDEN) if m.aa > 0 and m.vv < 1 else 0.0
    m.pp, m.pv, m.pa = m.pp + p * p, m.pv + p * v, m.pa + p * a
    m.vv, m.va, m.aa = m.vv + 1.02 * v * v, m.va + v * a, m.aa + 1.04 * a * a


@inner
def _correct(m: Motion, error: float, variance: float, of_p: float, of_v: float, of_a: float) -> None:
    p = of_p * m.pp + of_v * m.pv + of_a * m.pa
    v = of_p * m.pv + of_v * m.vv + of_a * m.va
    a = of_p * m.pa + of_v * m.va + of_a * m.aa
    weight = 1 / (of_p * p + of_v * v + of_a * a + variance)
    m.p, m.v, m.a = m.p + weight * p * error, m.v + weight * v * error, m.a + weight * a * error
    m.pp, m.pv, m.pa = m.pp - weight * p * p, m.pv - weight * p * v, m.pa - weight * p * a
    m.vv, m.va, m.aa = m.vv - weight * v * v, m.va - weight * v * a, m.aa - weight * a * a
