"""Which episodes a report has room for."""

from bisect import insort
from collections import Counter, defaultdict

from passlane.scenarios.judge.suite import Episode


class Selection:
    """Keeps the most varied of any number of episodes.

    Every scenario is heard once before any is heard twice, and each way of failing before its repeats.
    """

    def __init__(self, room: int) -> None:
        self.room, self.count = room, 0
        self._seen: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        self._kept: list[tuple[tuple[int, ...], Episode]] = []

    def add(self, episode: Episode) -> None:
        summary, kinds = episode.summary, self._seen[episode.member.label]
        # A message starts with what was broken, and goes on to numbers that differ every time.
        kind = (summary["ended_by"], *(message.partition(" ")[0] for message in summary["failures"]))
        kinds[kind] += 1
        self.count += 1
        rank = (kinds[kind], list(kinds).index(kind), -summary["collisions"], self.count)
        insort(self._kept, (rank, episode))
        del self._kept[self.room :]

    @property
    def episodes(self) -> list[Episode]:
        return [episode for _, episode in self._kept]
