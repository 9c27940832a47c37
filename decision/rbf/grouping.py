"""How much one row is worth when rows come in groups, such as the frames of an episode.

The evidence takes rows as independent, and would let the network memorise each group. So rows are
down-weighted for as long as that predicts held-out groups better.
"""

import numpy as np
from numpy.typing import NDArray

from passlane.decision.rbf.fitting import fit_network
from passlane.decision.rbf.network import Floats
from passlane.decision.rbf.output import log_loss

_FOLDS = 3
_MAX_ROWS = 12_000
_STEP = 4.0


def choose_row_weight(
    rows: Floats, chosen: Floats, groups: NDArray[np.intp], max_centres: int, seed: int
) -> float:
    """A weight in (0, 1]. `groups` numbers each row's group from 0."""
    random = np.random.default_rng(seed)
    kept = random.permutation(len(rows))[:_MAX_ROWS]
    share_kept = len(kept) / len(rows)
    rows, chosen, groups = rows[kept], chosen[kept], groups[kept]
    folds = held_out_folds(chosen, groups, random)

    def held_out_loss(row_weight: float) -> float:
        networks = (fit_network(rows[~out], chosen[~out], max_centres, seed, row_weight) for out in folds)
        return sum(
            log_loss(n.log_odds(rows[out]), chosen[out]) for n, out in zip(networks, folds, strict=True)
        )

    # At worst a whole group is worth one row.
    group_size = np.bincount(groups)[groups].mean()
    if not folds or group_size < _STEP / 2:
        return 1.0
    weight, loss = 1.0, held_out_loss(1.0)
    while weight * group_size >= _STEP / 2 and (lighter := held_out_loss(weight / _STEP)) < loss:
        weight, loss = weight / _STEP, lighter
    # Where rows are redundant, those left out above add no information either.
    return weight * share_kept if weight < 1 else 1.0


def held_out_folds(
    chosen: Floats, groups: NDArray[np.intp], random: np.random.Generator
) -> list[NDArray[np.bool_]]:
    """Masks of whole groups, each leaving both classes to train on."""
    sizes = np.bincount(groups)
    present = random.permutation(np.flatnonzero(sizes))
    # Dealing groups in order of their share of positives spreads rare positives over the folds.
    order = present[np.argsort(np.bincount(groups, chosen)[present] / sizes[present], kind="stable")]
    folds = [np.isin(groups, order[fold::_FOLDS]) for fold in range(_FOLDS)]
    return [out for out in folds if out.any() and len(np.unique(chosen[~out])) == 2]
