"""A shallow predictor's constants on disk: those shipped, and those that a user has fitted."""

import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from passlane.perception.forecast.shallow.crowd import Constants
from passlane.perception.forecast.shallow.models import MODELS, SPREADS
from passlane.simulator.errors import InputError
from passlane.simulator.files import replacing

SHIPPED = Path(__file__).resolve().parents[3] / "assets" / "shallow_predictors.json"
VERSION = 1
MEMBER = "shallow.npy"
MAX_BYTES = 100_000


def shipped_constants(name: str, fold: str | None) -> Constants:
    return json.loads(SHIPPED.read_bytes())[name][fold or "all"]


def write_constants(path: Path, name: str, constants: Constants, data: str) -> None:
    card = json.dumps({"version": VERSION, "model": name, "constants": constants, "data": data})
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, shallow=np.array(card))


def read_constants(path: Path) -> tuple[str, Constants] | None:
    """The predictor's name and constants, or None if the file holds something else, such as a network."""
    try:
        with zipfile.ZipFile(path) as archive:
            if MEMBER not in archive.namelist():
                return None
            if archive.getinfo(MEMBER).file_size > MAX_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES:,} bytes")
        with np.load(path, allow_pickle=False) as arrays:
            card = json.loads(str(arrays["shallow"]))
        if card["version"] != VERSION:
            raise ValueError(f"its format is version {card['version']}, and this Passlane reads {VERSION}")
        ranges = MODELS[card["model"]].ranges | SPREADS
        for name, (low, high) in ranges.items():
            if not low <= card["constants"][name] <= high:
                raise ValueError(f"'{name}' must be from {low:g} to {high:g}")
        return card["model"], {name: card["constants"][name] for name in ranges}
    except OSError as error:
        raise InputError(f"{path}: cannot read: {error.strerror or error}") from error
    except (
        ValueError,
        LookupError,
        TypeError,
        MemoryError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{path}: not a usable Passlane predictor: {error}") from error
