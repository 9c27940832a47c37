"""Features that would reveal the manoeuvre that they are meant to predict."""

import re

import numpy as np

from passlane.decision.features import FEATURES
from passlane.decision.imitation.decisions import Decisions
from passlane.simulator.errors import InputError
from passlane.simulator.records import Table

ENOUGH = 20  # rows of each class; fewer may well be separated by chance
OVERLAP = 0.01  # the share of each class that may lie among the other, and the two still count as separated

_SUSPECTS = {
    "is lateral": r"lat|lateral\w*|steer\w*|yaw\w*|heading|[dva]?y\d*|^d$|offset|blinker|indicator|signal"
    r"|local x|(target|new|next|final|end) lane|lane (change\w*|id)",
    "is known only afterwards": r"rt|reaction|response|dwell|outcome|result|decision|decided|choice|chosen"
    r"|label|class|action|accepted|rejected|overt(ook|aken)|passed|merged|success\w*|abort\w*|crash\w*"
    r"|collided|completed|duration|after|post|future|final|allowed|man(oeuvre|euver)\w*",
    "only numbers the rows": r"id|index|idx|unnamed|frame|seed|episode|trial|row|timestamp|^(time|t)$",
}


def suspicion(name: str) -> str | None:
    """Why a column of this name is no feature, if it is not."""
    if name in FEATURES:
        return None
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name)).casefold().strip()
    return next((why for why, names in _SUSPECTS.items() if re.search(rf"\b({names})\b", words)), None)


def is_the_label(values: Table, chosen: Table) -> bool:
    """Under any coding of its two values."""
    if len(chosen) < ENOUGH or chosen.all() or not chosen.any():
        return False
    return bool(np.ptp(values[chosen]) == np.ptp(values[~chosen]) == 0 < np.ptp(values))


def separates(values: Table, chosen: Table) -> bool:
    """Whether nearly all of one class lies outside the range of the other."""
    if min(chosen.sum(), (~chosen).sum()) < ENOUGH:
        return False
    for one, other in (values[chosen], values[~chosen]), (values[~chosen], values[chosen]):
        low, high = np.quantile(one, [OVERLAP / 2, 1 - OVERLAP / 2])
        if np.mean((low <= other) & (other <= high)) <= OVERLAP:
            return True
    return False


def leak_warnings(decisions: Decisions) -> list[str]:
    """A copy of the label is refused. Other suspects may be innocent, and the user has asked for them."""
    warnings = []
    for name, values in zip(decisions.features, decisions.rows.T, strict=True):
        if is_the_label(values, decisions.chosen):
            raise InputError(
                f"{decisions.source}, column '{name}': it equals the label '{decisions.label}', "
                "so it reveals the decision; leave it out of --features"
            )
        if separates(values, decisions.chosen):
            why = "separates the classes by itself"
        elif suspected := suspicion(name):
            why = f"by its name {suspected}"
        else:
            continue
        warnings.append(f"Possible leak: '{name}' {why}. If it reveals the decision, the figures are void.")
    return warnings
