"""Evaluating a driver model: figures and plots."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from passlane.decision.imitation import plots
from passlane.decision.imitation.judging import count_vetoes, judge_decisions, judge_following
from passlane.decision.imitation.material import Files, Material, gather, paths_of
from passlane.decision.imitation.tables import columns_asked
from passlane.decision.imitation.training import Model, learn
from passlane.decision.model import DriverModel, load_model, shipped_models
from passlane.scenarios.record.drives import find_driver, record_simulated
from passlane.scenarios.record.likeness import EPISODES, UNRECORDED, compare
from passlane.scenarios.record.logbook import Logbook
from passlane.scenarios.record.situations import load_situations
from passlane.simulator.errors import InputError

FORMAT = "passlane-evaluation-1"


def evaluate(
    model: Model | Files | None = None,
    files: Files = (),
    out: str | Path | None = None,
    *,
    label: str | None = None,
    features: str | Iterable[str] | None = None,
    group: str | None = None,
    units: str | None = None,
) -> dict[str, Any]:
    """Held-out figures, and plots in the folder `out` if it is given. See docs/imitation.md."""
    paths = paths_of(files)
    if model is not None and not is_model(model):
        model, paths = None, paths_of(model) + paths  # type: ignore[arg-type]
    if out is not None and Path(out).exists() and not Path(out).is_dir():
        raise InputError(f"{out}: the plots need a folder, and this is a file")
    saved = None if model is None else load_model(model)  # type: ignore[arg-type]
    with TemporaryDirectory() as scratch:
        if saved and not paths:
            paths = (
                _fresh_recording(str(model), Path(scratch)) if model in shipped_models() else _data_of(saved)
            )
        material = gather(paths, columns_asked(label, features, group, saved), units, saved)
    report, pictures = _examine(material, saved)
    report["model"] = saved and (saved.source if isinstance(model, DriverModel) else str(model))
    report["plots"] = [str(plots.save(Path(out, f"{n}.png"), draw)) for n, draw in pictures.items() if out]
    return report


def is_model(source: object) -> bool:
    if not isinstance(source, str | Path):
        return isinstance(source, DriverModel)
    return Path(source).suffix.lower() == ".npz" or str(source) in shipped_models()


def _examine(material: Material, saved: DriverModel | None) -> tuple[dict[str, Any], dict[str, Callable]]:
    model, decisions = saved or learn(material, None), material.decisions
    report: dict[str, Any] = {"format": FORMAT, "model": None, "data": [path.name for path in material.files]}
    report |= dict.fromkeys(["features", "held_out", "vetoes", "closed_loop", "following"])
    notes, pictures = list(material.notes), dict[str, Callable]()
    if decisions:
        verdict = judge_decisions(model, decisions, is_saved=saved is not None)
        report |= {
            "features": decisions.features,
            "held_out": verdict.figures,
            "vetoes": count_vetoes(decisions),
        }
        notes += verdict.notes
        pictures["boundary"] = partial(plots.boundary, model.network, decisions)
        pictures["calibration"] = partial(plots.calibration, verdict)
    if material.recordings:
        try:
            report["closed_loop"], pairs = compare(model, *material.recordings[0])
            episodes = "new episodes" if report["closed_loop"] else "recorded episodes"
            pictures["drives"] = partial(plots.drives, f"Driver and model in the same {episodes}", pairs)
        except InputError as error:
            notes.append(f"The model could not drive the recording's scenarios: {error}")
    if material.stretches:
        report["following"], pairs = judge_following(model, material.stretches)
        if pairs:
            pictures["following"] = partial(plots.drives, "Driver and model behind the same leader", pairs)
    return report | {"warnings": material.warnings, "notes": notes}, pictures


def _data_of(model: DriverModel) -> list[Path]:
    """The files that the card names, beside the model or in the working folder."""
    names = model.card.get("data")
    for folder in (Path(model.source).parent, Path()) if isinstance(names, list) and names else ():
        paths = [folder / Path(str(name)).name for name in names or ()]
        if all(path.is_file() for path in paths):
            return paths
    raise InputError(f"{model.source}: its training files are not beside it; name the files to judge it on")


def _fresh_recording(style: str, folder: Path) -> list[Path]:
    logbook = Logbook(folder / f"simulated-{style}.csv", f"simulated {style}", UNRECORDED)
    for _ in record_simulated(find_driver(style), load_situations(), EPISODES, logbook):
        pass
    return [logbook.path]
