"""A model's figures on data that it has not seen, beside those of other learners."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from passlane.decision.imitation.decisions import Decisions
from passlane.decision.imitation.following import drive_like, fit_style
from passlane.decision.imitation.following_sheets import Stretch
from passlane.decision.imitation.memory import following_digests, seen_by
from passlane.decision.imitation.training import network_digest
from passlane.decision.imitation.validation import describe_split, folds_of, held_out, peers, rbf, scores
from passlane.decision.model import DriverModel, Style, load_model
from passlane.simulator.errors import InputError
from passlane.simulator.records import Table

SAVED, RETRAINED = "model", "RBF network"
ENOUGH = 30  # unseen rows among seen ones, to judge a model by
LEAST_FOLLOWING = 2.0  # s
Series = dict[str, Table]  # time, speed, gap and acceleration


@dataclass(frozen=True)
class Pair:
    """A driver and a model in one situation."""

    title: str
    driver: Series
    model: Series


@dataclass
class Verdict:
    figures: dict[str, Any]
    chosen: Table  # of the judged rows
    probabilities: dict[str, Table]  # by learner
    notes: list[str] = field(default_factory=list)


def judge_decisions(model: DriverModel, decisions: Decisions, is_saved: bool) -> Verdict:
    """The model itself is judged only on rows that it has not seen. All learners share those rows."""
    seen, notes, base = seen_by(model, decisions), [], None
    as_saved = is_saved and (~seen).sum() >= min(ENOUGH, len(decisions))
    if is_saved and not as_saved:
        notes.append("The model learnt from these decisions, so its method is cross-validated in its place.")
        base = _base_of(model, decisions)
        if "from" in model.card and not base:
            notes.append("The model that it came from is missing or knows these rows, so folds start afresh.")
    elif as_saved and seen.any():
        notes.append(f"{seen.sum():,} decisions that the model learnt from are left out of the figures.")
    folds = folds_of(decisions)
    learners = {RETRAINED: rbf(base), **peers()} if folds else {}
    if not folds:
        notes.append("There are too few groups or decisions of each class to train other learners.")
        if base and (folds := folds_of(decisions, needs_both=False)):
            learners = {RETRAINED: rbf(base)}
        elif not as_saved:
            raise InputError(
                f"{decisions.source}: nothing can be held out: {decisions.chosen.sum():,} of "
                f"{len(decisions):,} decisions are yes, and leaving out any one "
                f"{decisions.split_by} must leave two of each class; add more"
            )
    judged = np.any(folds, axis=0) if folds else np.ones(len(decisions), bool)
    if as_saved:
        if not (judged & ~seen).any():
            folds, judged = [~seen], ~seen
        judged = judged & ~seen
    found = {SAVED: expit(model.network.log_odds(decisions.rows[judged]))} if as_saved else {}
    found |= {name: held_out(learner, decisions, folds)[judged] for name, learner in learners.items()}
    chosen = decisions.chosen[judged]
    figures: dict[str, Any] = {
        "method": describe_split(decisions, folds) if folds else None,
        "decisions": len(chosen),
        "positives": int(chosen.sum()),
        "scores": {name: scores(chosen, probability) for name, probability in found.items()},
    }
    if as_saved:
        figures["unfamiliar"] = round(
            float(np.mean(model.network.familiarity(decisions.rows[judged]) < 1)), 4
        )
    return Verdict(figures, chosen, found, notes)


def _base_of(model: DriverModel, decisions: Decisions) -> DriverModel | None:
    """The model that this one was adapted from, if it is still at hand and has not seen the decisions."""
    origin = model.card.get("from")
    if not isinstance(origin, dict):
        return None
    name = Path(str(origin.get("model"))).name
    for place in name, Path(model.source).parent / name:
        try:
            base = load_model(place)
        except InputError:
            continue
        if network_digest(base) == origin.get("digest") and not seen_by(base, decisions).any():
            return base
    return None


def count_vetoes(decisions: Decisions) -> dict[str, Any] | None:
    """Only a recording knows what the guards said."""
    if decisions.recorded is None:
        return None
    wanted = int(decisions.chosen.sum())
    vetoed = int(np.sum(decisions.chosen & ~decisions.recorded["allowed"].to_numpy()))
    return {"wanted": wanted, "vetoed": vetoed, "share": round(vetoed / wanted, 4) if wanted else None}


def judge_following(model: DriverModel, stretches: list[Stretch]) -> tuple[dict[str, Any] | None, list[Pair]]:
    """The car in the driver's place, behind the recorded leaders."""
    style, method = model.style, "driving that the model has not seen"
    if np.isin(following_digests(stretches), model.seen).any():
        style = fit_style([_part(stretch, slice(len(stretch.time) // 2)) for stretch in stretches])
        stretches = [_part(stretch, slice(len(stretch.time) // 2, None)) for stretch in stretches]
        method = "the second half of each stretch, with the style fitted again on the first halves"
    led = [s for s in stretches if np.ptp(s.time) >= LEAST_FOLLOWING and not np.isnan(s.gap).all()]
    if not led:
        return None, []

    def gap_error(style: Style) -> float:
        errors = [np.sqrt(np.nanmean((drive_like(style, s).gap - s.gap) ** 2)) for s in led]
        return round(float(np.nanmedian(errors)), 2)

    figures = {"method": method, "stretches": len(led)}
    figures |= {"median_gap_rmse": gap_error(style), "default_median_gap_rmse": gap_error(Style())}
    pairs = []
    for number, stretch in enumerate(sorted(led, key=lambda s: -np.isfinite(s.gap).sum())[:3], 1):
        gap, speed = drive_like(style, stretch)
        driver, car = _series(stretch.time, stretch.speed, stretch.gap), _series(stretch.time, speed, gap)
        pairs.append(Pair(f"stretch {number}", driver, car))
    return figures, pairs


def _part(stretch: Stretch, rows: slice) -> Stretch:
    return Stretch(*(None if series is None else series[rows] for series in vars(stretch).values()))  # type: ignore[arg-type]


def _series(time: Table, speed: Table, gap: Table) -> Series:
    """Acceleration is taken over a second, which evens out the noise in measured speeds."""
    early, late = (np.clip(time + shift, time[0], time[-1]) for shift in (-0.5, 0.5))
    acceleration = (np.interp(late, time, speed) - np.interp(early, time, speed)) / (late - early)
    return {"time": time - time[0], "speed": speed, "gap": gap, "acceleration": acceleration}
