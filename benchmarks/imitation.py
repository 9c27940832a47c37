"""How well a model trained on a default recording imitates each simulated driver, in unseen episodes.

python benchmarks/imitation.py [UNSEEN_EPISODES] [FIRST_SEED]
"""

import csv
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score

from passlane.cli.record import SIMULATED_EPISODES
from passlane.decision import RBFClassifier
from passlane.decision.features import FEATURES
from passlane.decision.model import DriverModel
from passlane.decision.simulated import DRIVERS
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.play.runner import run_all
from passlane.scenarios.record.drives import AT_ONCE, record_simulated, simulate
from passlane.scenarios.record.logbook import Logbook
from passlane.scenarios.record.situations import in_turn, load_situations

AGREEMENT, RATE_ERROR = 0.95, 0.10
DISTINCT = 1.15  # each style's model overtakes this many times as often as the next more cautious


def train(name, episodes, seed):
    with tempfile.TemporaryDirectory() as folder:
        logbook = Logbook(Path(folder, "driver.csv"), name, seed)
        list(record_simulated(DRIVERS[name], load_situations(), episodes, logbook))
        with logbook.path.open(newline="") as file:
            rows = list(csv.DictReader(file))
    features = [[float(row[feature]) for feature in FEATURES] for row in rows]
    labels, groups = ([int(row[column]) for row in rows] for column in ("overtook", "episode"))
    return RBFClassifier().fit(features, labels, groups)


def per_km(results):
    summaries = [result.summary for result in results]
    return 1000 * sum(each["overtakes"] for each in summaries) / sum(each["distance"] for each in summaries)


def measure(name, recorded=SIMULATED_EPISODES, unseen=1000, seed=0):
    """The model, its balanced agreement, and the overtakes per km of the driver and of the model."""
    driver, classifier = DRIVERS[name], train(name, recorded, seed)
    model = DriverModel(classifier.network_, FEATURES, driver.style)
    seeds = range(seed + recorded, seed + recorded + unseen)
    heats, chances, driven = list(in_turn(list(load_situations().values()), seeds, AT_ONCE)), {}, []
    for entries in heats:
        *_, heat = simulate(driver, entries, lambda _, chance: chances.update({chance: chance.features}))
        driven += heat.results()
    features = np.array(list(chances.values()))
    wants = classifier.predict(features) & (classifier.familiarity(features) >= 1)
    agreement = balanced_accuracy_score(driver.keenness(features) > 0, wants)
    imitated = run_all([cases for entries in heats for cases in entries], load_setup(model=model))
    return model, agreement, per_km(driven), per_km(imitated)


def main(unseen=1000, seed=0):
    met, rates = True, []
    print("simulated driver  balanced agreement  overtakes per km: driver  model  difference")
    for name in DRIVERS:
        _, agreement, theirs, ours = measure(name, unseen=unseen, seed=seed)
        print(
            f"{name:16}  {agreement:18.1%}  {theirs:24.3f}  {ours:5.3f}  {ours / theirs - 1:+10.1%}",
            flush=True,
        )
        met &= agreement >= AGREEMENT and abs(ours / theirs - 1) <= RATE_ERROR
        rates.append(ours)
    steps = [bolder / milder for milder, bolder in pairwise(rates)]
    print("from one style's model to the next:", ", ".join(f"x{step:.2f}" for step in steps))
    met &= min(steps) >= DISTINCT
    print("all targets met" if met else "a target is missed")
    return not met


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
