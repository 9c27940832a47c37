"""Which rows a model was trained on, so that its score on them is never called held-out."""

import numpy as np
import pandas as pd

from passlane.decision.imitation.decisions import Decisions
from passlane.decision.model import DriverModel
from passlane.simulator.records import Table

BITS = 14  # of each number: a file that a spreadsheet has saved again is still the same file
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


def _hashed(decisions: Decisions, with_groups: bool = False) -> Table:
    fraction, exponent = np.frexp(decisions.rows[:, np.argsort(list(decisions.features))])
    table = pd.DataFrame(np.ldexp(np.round(fraction * 2**BITS), exponent) + 0.0)
    return pd.util.hash_pandas_object(
        table.assign(group=decisions.groups) if with_groups else table, index=False
    ).to_numpy()


def _named_groups(decisions: Decisions) -> bool:
    """A file's name says nothing of who is in it."""
    return decisions.groups is not None and "file" not in decisions.grouped_by.split()


def _grouping(decisions: Decisions) -> Table:
    return pd.util.hash_array(np.array([decisions.grouped_by.casefold()], object))
