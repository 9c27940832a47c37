"""Every pedestrian predictor on ETH/UCY, leaving one scene out, beside the review's figure for its kind.

    PASSLANE_DATA=path/to/data python benchmarks/forecast.py [PREDICTOR...]

Exits with 1 if `best` misses a target. These are the test files: choose nothing by them.
"""

import os
import sys
from pathlib import Path

from passlane.cli.terminal import print_table
from passlane.forecasting.scoring import by_group, read_groups, score
from passlane.perception.forecast.predictors import NAMES, load_predictor, predictor_name
from passlane.perception.forecast.scores import Score, mean_score
from passlane.perception.forecast.windows import FOLDS
from passlane.simulator.errors import InputError

TARGETS = Score(0.19, 0.32, 0.48, 1.00)
# The review's table 5, which mixes single guesses with the best of 20, and has no other shallow model.
REVIEW = {
    "constant-velocity": "0.78/1.57 (Linear)",
    "social-lstm": "0.72/1.56 (S-LSTM)",
    "social-gan": "0.58/1.18 (S-GAN)",
    "graph": "0.44/0.75 (STG-GAN)",
    "best": "0.42/0.75 (its lowest of each)",
}


def main() -> int:
    if "PASSLANE_DATA" not in os.environ:
        print("skipped: set PASSLANE_DATA to the folder that holds eth_ucy")
        return 0
    groups, rows, means = read_groups([Path(os.environ["PASSLANE_DATA"]) / "eth_ucy"]), [], {}
    for name in map(predictor_name, sys.argv[1:] or NAMES):
        try:
            for fold in FOLDS:
                load_predictor(name, fold)
        except InputError as error:
            print(f"skipped {name}: {error}")
            continue
        scores = [each for _, each in by_group(score(name, groups)).values()]
        means[name] = mean = mean_score(scores)
        pairs = [*(each[:2] for each in scores), mean[:2], mean[2:]]
        rows.append([name, *(f"{ade:.3f}/{fde:.3f}" for ade, fde in pairs), REVIEW.get(name, "none")])
    print("ADE/FDE in m; the best of 20 unless single")
    print_table(["predictor", *groups, "mean", "single, mean", "review"], rows)
    missed = [
        f"{what} {error:.3f} is over {target}"
        for what, error, target in zip(Score._fields, means.get("best", ()), TARGETS, strict=False)
        if error > target
    ]
    if missed:
        print(f"best misses its targets: {'; '.join(missed)}")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
