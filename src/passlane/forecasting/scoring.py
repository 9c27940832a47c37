"""Scoring predictors on files, each ETH/UCY scene with the weights that never saw it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from passlane.forecasting.recordings import Recording, read_recordings, splits
from passlane.perception.forecast.plots import Example, spread_of
from passlane.perception.forecast.predictors import Predictor, is_file, load_predictor
from passlane.perception.forecast.scores import Score, mean_score, window_errors
from passlane.perception.forecast.windows import FOLDS
from passlane.simulator.records import Table

Groups = dict[str, list[Recording]]  # what is scored together, by its title


class Scored(NamedTuple):
    title: str
    recording: Recording
    predictor: Predictor
    errors: Table


def read_groups(paths: Sequence[Path], fold: str | None = None, rate: float | None = None) -> Groups:
    """Each path is a group, except that a folder of splits gives each one's test files, or the fold's."""
    groups: dict[str, Path] = {}
    for path in paths:
        folders = splits(path)
        for folder in [folder for folder in folders if folder.name == fold] or folders:
            groups[folder.name if len(paths) == 1 and folder.name in FOLDS else str(folder)] = folder / "test"
        if not folders:
            groups[str(path)] = path
    return {title: read_recordings([path], rate) for title, path in groups.items()}


def score(
    model: str,
    groups: Groups,
    fold: str | None = None,
    samples: int = 20,
    watch: Callable[[list[Table], str], Iterable[Table]] = lambda scenes, what: scenes,
) -> list[Scored]:
    load, scored = cache(load_predictor), []
    for title, recordings in groups.items():
        for recording in recordings:
            predictor = load(model, None if is_file(model) else fold or recording.fold)
            errors = window_errors(predictor, watch(recording.scenes, f"{model} on {title}"), samples)
            scored.append(Scored(title, recording, predictor, errors))
    return scored


def by_group(scored: Sequence[Scored]) -> dict[str, tuple[int, Score]]:
    """Each group's number of windows, and its score."""
    errors: dict[str, list[Table]] = {}
    for each in scored:
        errors.setdefault(each.title, []).append(each.errors)
    return {title: (sum(map(len, rows)), mean_score(np.concatenate(rows))) for title, rows in errors.items()}


def examples(results: dict[str, list[Scored]]) -> list[Example]:
    """The same windows for every predictor, ranked by the first one's single guess."""
    first = next(iter(results.values()))
    homes = [(file, scene) for file, each in enumerate(first) for scene in each.recording.scenes]
    errors = np.concatenate([each.errors[:, Score._fields.index("single_ade")] for each in first])
    return [
        Example(
            f"{first[homes[at][0]].recording.path.stem[:16]}, {share}th percentile",
            homes[at][1],
            person,
            {model: scored[homes[at][0]].predictor for model, scored in results.items()},
        )
        for share, at, person in spread_of(errors, [scene for _, scene in homes])
    ]
