"""Which episodes a report has room for."""

from bisect import insort
from collections import Counter, defaultdict

from passlane.scenarios.judge.suite import Episode

GOLDEN = (5**0.5 - 1) / 2  # its multiples that lie nearest above a whole number are evenly spaced


class Selection:
    """Keeps the most varied of any number of episodes.

    Every scenario is heard once before any is heard twice, and each way of failing before its repeats.
    Repeats are taken from all through the run, since neighbours on a grid tell the same story.
    """

    def __init__(self, room: int) -> None:
        self.room, self.count = room, 0
        self._seen: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        self._kept: list[tuple[tuple[float, ...], int, Episode]] = []

    def add(self, episode: Episode) -> None:
        summary, kinds = episode.summary, self._seen[episode.member.label]
        # A message starts with what was broken, and goes on to numbers that differ every time.
        kind = (summary["ended_by"], *(message.partition(" ")[0] for message in summary["failures"]))
        kinds[kind] += 1
        self.count += 1
        rank = (0, len(kinds), -summary["collisions"]) if kinds[kind] == 1 else (1, self.count * GOLDEN % 1)
        insort(self._kept, (rank, self.count, episode))
        del self._kept[self.room :]

    @property
    def ranked(self) -> list[Episode]:
        return [episode for _, _, episode in self._kept]

    @property
    def episodes(self) -> list[Episode]:
        """In the order of the run."""
        return [episode for _, _, episode in sorted(self._kept, key=lambda kept: kept[1])]
