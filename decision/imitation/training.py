"""From files to a driver model, with a card that says what it rests on."""

from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from passlane.decision.imitation.decisions import Decisions
from passlane.decision.imitation.following import fit_following
from passlane.decision.imitation.material import Files, Material, gather
from passlane.decision.imitation.memory import digests, following_digests, seen_by
from passlane.decision.imitation.tables import columns_asked
from passlane.decision.imitation.validation import describe_split, fit_rbf, folds_of, held_out, rbf, scores
from passlane.decision.model import DriverModel, load_model, shipped_models
from passlane.simulator.errors import InputError

FEW = 100  # decisions, below which adapting a model does better than starting from nothing
Model = str | Path | DriverModel


def train(
    files: Files,
    out: str | Path | None = None,
    *,
    label: str | None = None,
    features: str | Iterable[str] | None = None,
    group: str | None = None,
    from_model: Model | None = None,
    units: str | None = None,
) -> DriverModel:
    """Learn a driver from CSV files, and save the model if `out` is given. See docs/imitation.md."""
    if out is not None and Path(out).suffix.lower() != ".npz":
        raise InputError(f"{out}: a model is written as .npz")
    base = None if from_model is None else load_model(from_model)
    material = gather(files, columns_asked(label, features, group, base), units, base)
    if out is not None and Path(out).exists():
        inputs = [*material.files, *([Path(base.source)] if base else [])]
        if any(path.exists() and path.samefile(out) for path in inputs):
            raise InputError(f"{out}: it is one of the inputs; give --out another name")
    model = learn(material, base)
    if material.decisions:
        model.card["held_out"] = _validated(material.decisions, base)
    if out is None:
        return model
    model.save(out)
    return replace(model, source=str(out))


def learn(material: Material, base: DriverModel | None) -> DriverModel:
    decisions, start = material.decisions, base or load_model()
    card: dict[str, Any] = {"data": [path.name for path in material.files]}
    limits = list(material.notes)
    if base or not decisions:
        name = Path(start.source).name
        shipped = any(start.network is load_model(style).network for style in shipped_models())
        card["from"] = {"model": Path(name).stem if shipped else name, "digest": network_digest(start)}
    if decisions:
        if not base and not decisions.has_both_classes:
            raise InputError(
                f"{decisions.source}, column '{decisions.label}': all {len(decisions):,} decisions are "
                f"{'yes' if decisions.chosen[0] else 'no'}, a single class, and training needs both; "
                "add more, or adapt a model with --from (such as --from normal)"
            )
        network = fit_rbf(decisions, np.ones(len(decisions), bool), base).network_
        seen = np.union1d(digests(decisions), base.seen) if base else digests(decisions)
        model = DriverModel(network, decisions.features, seen=seen)
        model = replace(model, style=base.style) if base else model
        card |= _facts(decisions)
        limits += _limits(model, decisions, adapted=bool(base))
    else:
        model = start
        limits.append(f"Only the style is fitted. When to overtake comes from '{card['from']['model']}'.")
    if "from" in card and card["from"]["model"] in shipped_models():
        limits.append(f"The shipped '{card['from']['model']}' model imitates a simulated driver.")
    card = {"simulated": None, "held_out": None, "following": None} | card
    if material.stretches:
        fit = fit_following(material.stretches, model.style)
        seen = np.union1d(model.seen, following_digests(material.stretches))
        model, card["following"] = replace(model, style=fit.style, seen=seen), fit.figures
    card |= {"warnings": material.warnings, "limits": limits}
    return replace(model, card=card, source="the model")


def network_digest(model: DriverModel) -> str:
    return sha256(model.network.packed().tobytes()).hexdigest()[:16]


def _facts(decisions: Decisions) -> dict[str, Any]:
    drivers = decisions.drivers
    simulated = {name.startswith("simulated") for name in drivers}
    return {
        "decisions": len(decisions),
        "positives": int(decisions.chosen.sum()),
        "label": decisions.label,
        "group": decisions.grouped_by or None,
        "groups": None if decisions.groups is None else len(set(decisions.groups)),
        "drivers": drivers[:100],
        "simulated": None if not drivers else "partly" if len(simulated) > 1 else simulated.pop(),
        "digest": sha256(digests(decisions).tobytes()).hexdigest()[:16],
    }


def _limits(model: DriverModel, decisions: Decisions, adapted: bool) -> list[str]:
    limits = []
    if any(name.startswith("simulated") for name in decisions.drivers):
        limits.append("It learnt from a simulated driver, and is not a model of any person.")
    if len(decisions) < FEW and not adapted:
        limits.append(
            f"{len(decisions)} decisions are few; adapting a model with --from usually does better."
        )
    if model.network.log_odds(decisions.rows[:20_000]).max() < 0:
        limits.append("It gives no training row a probability of 0.5, so it would hardly ever overtake.")
    return [*limits, "Far from its training data it declines to overtake."]


def _validated(decisions: Decisions, base: DriverModel | None) -> dict[str, Any] | None:
    """None with too little data. Rows that the base model learnt from are never held out."""
    folds = folds_of(decisions, needs_both=not base)
    if not folds:
        return None
    probability = held_out(rbf(base), decisions, folds)
    judged = ~np.isnan(probability) & (~seen_by(base, decisions) if base else True)
    if not judged.any():
        return None
    method = {"method": describe_split(decisions, folds), "decisions": int(judged.sum())}
    return method | scores(decisions.chosen[judged], probability[judged])
