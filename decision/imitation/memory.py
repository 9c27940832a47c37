"""Which rows a model was trained on, so that its score on them is never called held-out."""

import numpy as np
import pandas as pd

from passlane.decision.imitation.decisions import Decisions
from passlane.decision.imitation.following_sheets import Stretch
from passlane.decision.model import DriverModel
from passlane.simulator.records import Table

BITS = 14  # of each number: a file that a spreadsheet has saved again is still the same file
SAMPLED = 32  # one moment of following in this many is remembered
TAINTED = 0.2  # an episode with this share of known rows is known, whatever became of the others


def digests(decisions: Decisions) -> Table:
    """One for each distinct row. Where situations recur, as in an experiment, also for who met them."""
    plain = np.unique(_hashed(decisions))
    if not _named_groups(decisions) or 2 * len(plain) > len(decisions):
        return plain
    return np.r_[plain, np.unique(_hashed(decisions, with_groups=True)), _grouping(decisions)]


def seen_by(model: DriverModel, decisions: Decisions) -> Table:
    """A mask of the rows."""
    by_group = _named_groups(decisions) and _grouping(decisions)[0] in model.seen
    known = np.isin(_hashed(decisions, by_group), model.seen)
    units = decisions.units()
    return known | (np.bincount(units, known)[units] >= TAINTED * np.bincount(units)[units])


def following_digests(stretches: list[Stretch]) -> Table:
    """Of a sample of the moments, picked by their own values so that any long excerpt shares some."""
    moments = np.vstack([np.column_stack([s.speed, s.gap, s.leader_speed]) for s in stretches])
    # Round numbers recur in unrelated driving: at a standstill, and when cruising with no leader.
    hashes = np.unique(_digest(_rounded(moments[(moments > 0).all(axis=1)])))
    return hashes[: max(SAMPLED, np.searchsorted(hashes, np.uint64(2**64 // SAMPLED)))]


def _rounded(rows: Table) -> pd.DataFrame:
    fraction, exponent = np.frexp(rows)
    return pd.DataFrame(np.ldexp(np.round(fraction * 2**BITS), exponent) + 0.0)


def _digest(table: pd.DataFrame) -> Table:
    return pd.util.hash_pandas_object(table, index=False).to_numpy()


def _hashed(decisions: Decisions, with_groups: bool = False) -> Table:
    table = _rounded(decisions.rows[:, np.argsort(list(decisions.features))])
    return _digest(table.assign(group=decisions.groups) if with_groups else table)


def _named_groups(decisions: Decisions) -> bool:
    """A file's name says nothing of who is in it."""
    return decisions.groups is not None and "file" not in decisions.grouped_by.split()


def _grouping(decisions: Decisions) -> Table:
    return pd.util.hash_array(np.array([decisions.grouped_by.casefold()], object))
