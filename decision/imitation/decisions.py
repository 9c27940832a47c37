"""A table of decisions, wherever it came from: one row for each opportunity."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from passlane.simulator.errors import InputError
from passlane.simulator.records import Table

MAX_ROWS = 1_000_000
BLOCKS = 25
EVENTS = ("episode", "scene", "trip", "vehicle")


@dataclass(frozen=True, eq=False)
class Decisions:
    source: str
    features: dict[str, str]  # name to unit, in the order of the columns of `rows`
    rows: Table
    chosen: Table  # whether the driver went for it
    label: str
    groups: Table | None = None  # each row's episode or driver
    grouped_by: str = ""
    recorded: pd.DataFrame | None = None  # of a recording: driver, scenario, seed and allowed
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.chosen)

    @property
    def has_both_classes(self) -> bool:
        return bool(0 < self.chosen.sum() < len(self))

    @property
    def drivers(self) -> list[str]:
        return [] if self.recorded is None else sorted(set(self.recorded["driver"]))

    @property
    def split_by(self) -> str:
        return self.grouped_by if self._has_groups else "block of consecutive rows"

    def units(self) -> Table:
        """Numbers the sets of rows that validation never parts. Neighbouring rows may be of one event."""
        if self._has_groups:
            return pd.factorize(self.groups)[0]
        return np.arange(len(self)) * min(BLOCKS, len(self)) // len(self)

    @property
    def _has_groups(self) -> bool:
        """A lone driver's decisions may be split, but not those of a lone episode."""
        if self.groups is None:
            return False
        return self.grouped_by.casefold().startswith(EVENTS) or bool((self.groups != self.groups[0]).any())


def joined(parts: list[Decisions]) -> Decisions:
    """Several files as one. A group's name means the same group in each."""
    first = parts[0]
    for part in parts:
        if part.features != first.features:
            raise InputError(
                f"{part.source}: its features ({_named(part)}) are not those of {first.source} "
                f"({_named(first)}); name the ones that they share with --features"
            )
    source = ", ".join(part.source for part in parts[:3]) + (" and others" if len(parts) > 3 else "")
    if (total := sum(map(len, parts))) > MAX_ROWS:
        raise InputError(f"{source}: {total:,} decisions are over the limit of {MAX_ROWS:,}")
    whole = replace(
        first,
        source=source,
        rows=np.vstack(
            [part.rows[:, [list(part.features).index(n) for n in first.features]] for part in parts]
        ),
        chosen=np.concatenate([part.chosen for part in parts]),
        recorded=None
        if any(part.recorded is None for part in parts)
        else pd.concat([part.recorded for part in parts], ignore_index=True),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
    )
    if len(whole.drivers) >= 3 and whole.recorded is not None and first.grouped_by == "episode":
        return replace(whole, groups=whole.recorded["driver"].to_numpy(object), grouped_by="driver")
    if len(parts) == 1 or all(part.groups is None and not part.has_both_classes for part in parts):
        return whole
    groups = [np.full(len(p), p.source, object) if p.groups is None else p.groups for p in parts]
    kinds = dict.fromkeys(part.grouped_by or "file" for part in parts)
    return replace(whole, groups=np.concatenate(groups), grouped_by=" or ".join(kinds))


def _named(part: Decisions) -> str:
    return ", ".join(f"{name} in {unit}" if unit else name for name, unit in part.features.items())
