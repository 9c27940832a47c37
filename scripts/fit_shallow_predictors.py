"""Fits the shallow predictors' shipped constants. Each fold's come from its training files alone.

PASSLANE_DATA=path/to/data python scripts/fit_shallow_predictors.py
"""

import json
import os
from pathlib import Path

from passlane.perception.forecast.shallow.models import MODELS, fit
from passlane.perception.forecast.windows import FOLDS, read_windows

data = Path(os.environ["PASSLANE_DATA"]) / "eth_ucy"
folds = {fold: read_windows(data / fold / "train") for fold in FOLDS}
every_file = {path.name: path for path in sorted(data.glob("*/train/*.txt"))}
folds["all"] = [scene for path in every_file.values() for scene in read_windows(path)]
shipped = {
    "credit": "ETH (Pellegrini, Ess, Schindler, Van Gool) and UCY (Lerner, Chrysanthou, Lischinski).",
    **{name: {fold: fit(name, scenes) for fold, scenes in folds.items()} for name in MODELS},
}
(Path(__file__).parents[1] / "assets" / "shallow_predictors.json").write_text(
    json.dumps(shipped, indent=1) + "\n"
)
