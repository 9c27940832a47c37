"""Train the shipped forecasters: `python scripts/train_predictors.py [NETWORK ...]`, with PASSLANE_DATA set.

Each fold learns from its train folder and is validated on its val folder. No test folder is read.
Seeds are fixed; another kind of processor rounds differently, and so gives slightly different weights.
"""

import os
import sys
from pathlib import Path

import torch

from passlane.perception.forecast.deep.predictor import SHIPPED
from passlane.perception.forecast.deep.training import train_deep
from passlane.perception.forecast.deep.weights import DEEP_MODELS
from passlane.perception.forecast.windows import FOLDS, read_windows

CREDIT = (
    "ETH (Pellegrini, Ess, Schindler and Van Gool) and UCY (Lerner, Chrysanthou and Lischinski), in the split"
    " of Gupta et al. as Trajectron++ distributes it"
)


def main(names: list[str]) -> None:
    if "PASSLANE_DATA" not in os.environ:
        sys.exit("Set PASSLANE_DATA to the folder that holds eth_ucy.")
    torch.set_num_threads(1)
    for fold in FOLDS:
        folder = Path(os.environ["PASSLANE_DATA"], "eth_ucy", fold)
        train, validation = (sorted((folder / part).glob("*.txt")) for part in ("train", "val"))
        windows = [[read_windows(file) for file in files] for files in (train, validation)]
        data = f"{CREDIT}. Never saw {fold}. Trained on {', '.join(file.name for file in train)}."
        for name in names:
            card = train_deep(name, windows[0], windows[1], SHIPPED / f"{name}-{fold}.npz", data=data)
            print(name, fold, card["budget"], card["validation"], flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(DEEP_MODELS))
