"""How well a model trained on a default recording imitates each simulated driver, in unseen episodes.

python benchmarks/imitation.py [UNSEEN_EPISODES] [FIRST_SEED]
"""

import csv
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from sklearn.metrics import balanced_accuracy_score

from passlane.cli.record import SIMULATED_EPISODES
from passlane.decision import RBFClassifier
from passlane.decision.features import FEATURES
from passlane.decision.model import DriverModel
from passlane.decision.simulated import DRIVERS
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.play.runner import run_all
from passlane.scenarios.record.compare import drive_model
from passlane.scenarios.record.drives import AT_ONCE, record_simulated, simulate
from passlane.scenarios.record.logbook import Logbook
from passlane.scenarios.record.situations import in_turn, load_situations

AGREEMENT, RATE_ERROR = 0.95, 0.10
DISTINCT = 1.15  # the least ratio between neighbouring styles, in overtakes, gaps declined and time gap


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


def time_gap(model, seeds):
    """The median time gap at which a model follows a leader at its speed, closing up to pass included."""
    drives = drive_model([("everyday-country", seed) for seed in seeds], model)
    gap, speed, leader = (
        np.concatenate([drive.series[name] for drive in drives]) for name in ("gap", "speed", "leader_speed")
    )
    return np.median((gap / speed)[np.abs(speed - leader) < 0.5])


def measure(name, recorded=SIMULATED_EPISODES, unseen=1000, seed=0):
    driver, classifier = DRIVERS[name], train(name, recorded, seed)
    model = DriverModel(classifier.network_, FEATURES, driver.style)
    seeds = range(seed + recorded, seed + recorded + unseen)
    heats, chances, driven = list(in_turn(list(load_situations().values()), seeds, AT_ONCE)), {}, []
    for entries in heats:
        *_, heat = simulate(driver, entries, lambda _, chance: chances.update({chance: chance.features}))
        driven += heat.results()
    features = np.array(list(chances.values()))
    wants = classifier.predict(features) & (classifier.familiarity(features) >= 1)
    imitated = run_all([cases for entries in heats for cases in entries], load_setup(model=model))
    return SimpleNamespace(
        model=model,
        agreement=balanced_accuracy_score(driver.keenness(features) > 0, wants),
        driver_rate=per_km(driven),
        rate=per_km(imitated),
        accepted=wants.mean(),
        time_gap=time_gap(model, seeds[:100]),
    )


def distinct(milder, bolder):
    return (
        bolder.rate > DISTINCT * milder.rate
        and 1 - milder.accepted > DISTINCT * (1 - bolder.accepted)
        and milder.time_gap > DISTINCT * bolder.time_gap
    )


def main(unseen=1000, seed=0):
    styles = []
    print("simulated   balanced   overtakes per km             the model's")
    print("driver      agreement  driver  model  difference    gaps declined  time gap")
    for name in DRIVERS:
        styles.append(each := measure(name, unseen=unseen, seed=seed))
        rates = f"{each.driver_rate:6.3f}  {each.rate:5.3f}  {each.rate / each.driver_rate - 1:+10.1%}"
        print(
            f"{name:10}  {each.agreement:9.1%}  {rates}    {1 - each.accepted:13.0%}  {each.time_gap:6.2f} s"
        )
    targets = {
        "agreement": all(each.agreement >= AGREEMENT for each in styles),
        "overtakes per km": all(abs(each.rate / each.driver_rate - 1) <= RATE_ERROR for each in styles),
        "distinct styles": all(distinct(*pair) for pair in pairwise(styles)),
    }
    print("; ".join(f"{target}: {'met' if met else 'MISSED'}" for target, met in targets.items()))
    return not all(targets.values())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
