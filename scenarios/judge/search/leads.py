"""A lead: one margin over all the runs so far, and two ways of driving it to zero."""

from collections.abc import Generator

import numpy as np
from scipy.spatial.distance import cdist

from passlane.scenarios.judge.search.space import Point
from passlane.scenarios.judge.search.surrogate import Surrogate
from passlane.simulator.records import Table

LEARNT_FROM = 90  # runs, at most
RECENT = 3000  # runs that are kept in mind
CANDIDATES = 200
HALVINGS = 16
STALLED, SOLVED = 0.7, 0.1  # factors on a lead's promise
PROGRESS = 0.9  # of the least margin so far


class Lead:
    def __init__(self, dimensions: int) -> None:
        self.points: list[Point] = []
        self.values: list[float] = []  # NaN where the run has no such margin, or failed in a known way
        self.surrogate = Surrogate(dimensions)
        self.least, self.promise, self.stalls, self.brackets = np.inf, 1.0, 0, 0

    def add(self, point: Point, value: float) -> None:
        self.points.append(point)
        self.values.append(value)
        if len(self.values) > RECENT:
            dropped = 0 if abs(self.values[0]) != self.least else 1
            del self.points[dropped], self.values[dropped]
        if abs(value) < self.least:
            self.least = abs(value)

    @property
    def known(self) -> Table:
        values = np.array(self.values)
        return values[np.isfinite(values)]

    @property
    def two_sided(self) -> bool:
        return len(known := self.known) > 1 and known.min() < 0 < known.max()

    @property
    def reach(self) -> float:
        """From 0 to 1: how much the margin varies, against how far it has yet to fall."""
        spread = float(np.ptp(known)) if len(known := self.known) > 2 else 0.0
        return spread / (spread + 2 * self.least) if spread > 1e-3 else 0.0

    def review(self, before: float) -> None:
        """After its proposals were played. A margin that is all but zero with no failure leads nowhere."""
        if self.least < PROGRESS * before and before > 1e-3 * np.ptp(self.known):
            self.promise, self.stalls = min(1.0, self.promise / STALLED), 0
        else:
            self.promise, self.stalls = self.promise * STALLED, self.stalls + 1

    def propose(self, count: int, rng: np.random.Generator) -> list[Point]:
        """Where the margin may be least. The longer it has stalled, the further afield it looks."""
        places, values = np.array([point.place for point in self.points]), np.array(self.values)
        ranked = np.argsort(abs(values))[: np.isfinite(values).sum()]
        centre = ranked[min(len(ranked) - 1, int(rng.exponential(0.01 + self.stalls**2 / 4)))]
        nearness = cdist(places[[centre]] * self.surrogate.relevance, places * self.surrogate.relevance)[0]
        near, far = np.split(ranked[np.argsort(nearness[ranked])], [2 * LEARNT_FROM // 3])
        chosen = np.append(near, rng.permutation(far)[: LEARNT_FROM // 3])
        squashed = np.arcsinh(values / (np.median(abs(values[chosen])) + 1e-9))
        self.surrogate.fit(places[chosen], squashed[chosen])
        relevance, two_sided = self.surrogate.relevance, self.two_sided
        side = np.sign(values[ranked[-1]])
        nearest = np.argsort(nearness)[: 3 * LEARNT_FROM]
        tried, barren = places[nearest], np.isnan(values[nearest])

        proposals = []
        for _ in range(count):
            daring, best = rng.uniform(0, 1.5 + min(self.stalls, 3)), places[[centre]]
            for widest in (1.0, 0.3, 0.05):
                candidates = _scatter(best, widest, relevance, rng)
                mean, deviation = self.surrogate.predict(candidates)
                hope = (abs(mean) if two_sided else side * mean) - daring * deviation
                apart = cdist(candidates * relevance, tried * relevance)
                hope += 10.0 * (barren[apart.argmin(axis=1)] | (apart.min(axis=1) < 1e-4))
                best = candidates[np.argsort(hope)[:5]]
            proposals.append(Point(best[0], self.points[centre].seed))
            tried, barren = np.vstack([tried, best[0]]), np.append(barren, True)  # keeps the next one away
        return proposals

    def vary(self, rng: np.random.Generator) -> Point:
        """One of its closest calls with some parameters drawn afresh, mostly those that seem not to matter.

        A fault that no margin foretells, such as a blind spot, needs a dangerous setting to show itself in.
        """
        ranked = np.argsort(np.abs(self.values))[: len(self.known)]
        place, seed = self.points[ranked[min(len(ranked) - 1, int(rng.exponential(len(ranked) / 20)))]]
        order = np.argsort(self.surrogate.logs[:-1] + rng.normal(0, 1.5, len(place)))
        redrawn = order[: rng.integers(len(place) // 2, len(place)) + (len(place) == 1)]
        place = place.copy()
        place[redrawn] = rng.random(len(redrawn))
        return Point(place, seed)

    def bisect(self, appeal: Table, rng: np.random.Generator) -> Generator[Point, float, None]:
        """Close in on the edge between two runs of opposite sign, which is where a narrow window lies.

        It starts from the run of greatest `appeal`, and is sent the margin of each point that it yields.
        """
        places, values = np.array([point.place for point in self.points]), np.array(self.values)
        first = int(np.where(np.isfinite(values) & (values != 0), appeal, -np.inf).argmax())
        others = np.flatnonzero(values * values[first] < 0)
        # Nearness alone would pick the end of an earlier bisection, and find the same edge again.
        apart = cdist(places[[first]], places[others])[0] * rng.uniform(1, 2, len(others))
        second = others[apart.argmin()]
        ends, heights = places[[first, second]], values[[first, second]]
        seed, jumps = self.points[first].seed, 0
        self.brackets += 1
        for _ in range(HALVINGS):
            share = np.clip(heights[0] / (heights[0] - heights[1]), 0.25, 0.75)
            middle = ends[0] + share * (ends[1] - ends[0])
            height = yield Point(middle, seed)
            if not abs(height) > 0:
                return
            side = int(height * heights[0] < 0)
            jumps = jumps + 1 if abs(height - heights[side]) < 0.02 * abs(height) else 0
            ends[side], heights[side] = middle, height
            if jumps > HALVINGS // 2 or abs(ends[1] - ends[0]).max() < 1e-5:
                return


def _scatter(centres: Table, widest: float, relevance: Table, rng: np.random.Generator) -> Table:
    """Steps of many sizes, along few axes or many, and longer along those that matter less."""
    shape = CANDIDATES, centres.shape[1]
    size = widest * 10 ** rng.uniform(-1.7, 0, (CANDIDATES, 1))
    stretch = (relevance.max() / relevance) ** rng.uniform(0, 0.5, (CANDIDATES, 1))
    moved = rng.random(shape) < rng.uniform(1 / shape[1], 1, (CANDIDATES, 1))
    steps = moved * size * stretch * rng.normal(size=shape)
    return (centres[rng.integers(len(centres), size=CANDIDATES)] + steps).clip(0, 1)
