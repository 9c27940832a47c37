"""Simulated drivers: rules of thumb for overtaking, with noise. None of them is an RBF network."""

from dataclasses import dataclass

import numpy as np

from passlane.decision.model import Style
from passlane.simulator.records import Table


@dataclass(frozen=True)
class SimulatedDriver:
    tolerance: float  # m/s of lost speed that they will put up with for ever
    patience: float  # m/s more that they put up with at first
    caution: float  # multiplies the oncoming gap and the sight that they ask for
    style: Style
    noise: float = 0.08  # of a judgement, as a share of what is judged

    def keenness(self, features: Table) -> Table:
        """Positive where the noise-free rule says pass. Rows hold decision.features.FEATURES."""
        speed, loss, gap, length, following, oncoming, sight = np.moveaxis(np.asarray(features), -1, 0)
        loss = np.maximum(loss, 0.01)
        seconds = self.caution * (6.0 + (0.5 * gap + length + 12.0) / (loss + 2.0))
        annoyance = loss / (self.tolerance + self.patience * np.exp(-following / 10.0))
        ratios = [annoyance, oncoming / seconds, sight / (0.7 * seconds * (speed + 5.0))]
        return np.log(np.maximum(np.min(ratios, axis=0), 1e-3))

    def decides(self, features: Table, random: np.random.Generator) -> Table:
        return self.dares(self.keenness(features), random)

    def dares(self, keenness: Table, random: np.random.Generator) -> Table:
        return keenness + random.normal(0.0, self.noise, np.shape(keenness)) > 0


DRIVERS = {
    "cautious": SimulatedDriver(
        6.5, 3.0, 1.8, Style(speed_share=0.92, time_gap=2.2, acceleration=1.2, braking=1.6)
    ),
    "normal": SimulatedDriver(3.6, 2.8, 1.45, Style()),
    "assertive": SimulatedDriver(0.8, 0.4, 0.7, Style(time_gap=1.0, acceleration=2.2, braking=2.6)),
}
# The car's own driver takes nearly every gap that the guards allow, and follows as the configuration says.
DEFAULT_DRIVER = SimulatedDriver(1.2, 1.6, 1.0, Style())
