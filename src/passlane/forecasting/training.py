"""Training a predictor on files. Test folders are never read."""

from collections.abc import Callable, Sequence
from pathlib import Path

from passlane.forecasting.recordings import Recording, read_recordings, splits, track_files
from passlane.perception.forecast.shallow.constants import write_constants
from passlane.perception.forecast.shallow.models import MODELS, fit
from passlane.perception.forecast.windows import WINDOW
from passlane.simulator.errors import InputError

HELD_OUT = 0.2  # of each recording, where there are no validation files


def read_material(
    paths: Sequence[Path], fold: str | None = None, rate: float | None = None
) -> tuple[list[Recording], list[Recording]]:
    """Recordings to train on and to validate on: a split's own, or else each recording's start and end."""
    training, validation = [], []
    for path in paths:
        folders = splits(path)
        folders = [folder for folder in folders if folder.name == fold] or folders
        if len(folders) > 1:
            names = ", ".join(folder.name for folder in folders)
            raise InputError(
                f"{path}: each split trains on the others' test scenes; choose one with --fold ({names})"
            )
        root = folders[0] / "train" if folders else path
        if tests := [file for file in track_files(root) if "test" in file.relative_to(root).parts[:-1]]:
            raise InputError(f"{tests[0]}: this is a test file; train on the folder that holds its `test`")
        training.append(root)
        validation += [folder / "val" for folder in folders if (folder / "val").is_dir()]
    recordings = read_recordings(training, rate)
    if fold and (seen := [each.path for each in recordings if each.fold == fold]):
        raise InputError(f"{seen[0]}: this is the scene that --fold {fold} leaves out")
    if validation:
        return recordings, read_recordings(validation, rate)
    starts, ends = [], []
    for each in recordings:
        # The scenes between the two are dropped, so that no position is in both.
        cut = len(each.scenes) - round(HELD_OUT * len(each.scenes))
        if cut < 2 * WINDOW:
            starts.append(each)
        else:
            starts.append(each._replace(scenes=each.scenes[: cut - WINDOW + 1]))
            ends.append(each._replace(scenes=each.scenes[cut:]))
    return starts, ends


def train(
    name: str,
    training: Sequence[Recording],
    validation: Sequence[Recording],
    out: Path,
    steps: int | None = None,
    seed: int = 0,
    on_step: Callable[[int, int], None] | None = None,
) -> None:
    data = ", ".join(each.path.name for each in training[:50])
    if name in MODELS:
        write_constants(out, name, fit(name, [scene for each in training for scene in each.scenes]), data)
    else:
        from passlane.perception.forecast.deep.training import train_deep

        scenes = ([each.scenes for each in recordings] for recordings in (training, validation))
        train_deep(name, next(scenes), next(scenes), out, steps, seed, data, on_step)
