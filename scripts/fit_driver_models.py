"""Fit the shipped driver models, each to a simulated driver: python scripts/fit_driver_models.py"""

import numpy as np

from passlane.decision import RBFClassifier
from passlane.decision.features import FEATURES, HORIZON, PATIENCE
from passlane.decision.model import DEFAULT_MODEL, SHIPPED, DriverModel
from passlane.decision.simulated import DEFAULT_DRIVER, DRIVERS
from passlane.simulator.records import Table

ROWS = 60_000


def situations(count: int, random: np.random.Generator) -> Table:
    """Chances to pass on every kind of road, so that none is unfamiliar to a shipped model."""

    def mostly(low: float, high: float, top: float, share: float = 0.85) -> Table:
        usual = random.random(count) < share
        return np.where(usual, random.uniform(low, high, count), random.uniform(high, top, count))

    speed = mostly(0, 35, 60)
    loss = np.where(random.random(count) < 0.4, random.uniform(0, 5, count), mostly(0, 20, 50))
    gap = 3 + speed * random.uniform(0.5, 2.5, count) + loss * mostly(0, 1, 6, share=0.6)
    following = np.minimum(random.exponential(20, count) * (random.random(count) < 0.8), PATIENCE)
    oncoming = np.minimum(random.uniform(2, 42, count), HORIZON)
    sight = np.minimum(random.uniform(30, 1400, count), 800)
    return np.column_stack([speed, loss, gap, mostly(0.5, 18, 35), following, oncoming, sight])


def main() -> None:
    for name, driver in {DEFAULT_MODEL: DEFAULT_DRIVER, **DRIVERS}.items():
        random = np.random.default_rng(0)
        seen, unseen = situations(ROWS, random), situations(ROWS // 4, random)
        classifier = RBFClassifier().fit(seen, driver.decides(seen, random))
        agreement = float(np.mean(classifier.predict(unseen) == (driver.keenness(unseen) > 0)))
        card = {
            "name": name,
            "data": f"{ROWS:,} sampled situations, judged by the simulated '{name}' driver",
            "made by": "scripts/fit_driver_models.py",
            "agreement with the noise-free rule, on unseen situations": round(agreement, 3),
            "use": "Says whether the simulated driver wants to pass. It is not a model of any person.",
        }
        DriverModel(classifier.network_, FEATURES, driver.style, card).save(SHIPPED / f"{name}.npz")
        print(f"{name}: agrees with the rule in {agreement:.1%} of unseen situations")


if __name__ == "__main__":
    main()
