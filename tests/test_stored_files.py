"""The YAML files that users keep, as the first release wrote them."""

from pathlib import Path

import passlane
from passlane.decision.config import load_config

SAMPLES = Path(__file__).parent / "samples"


def test_a_version_1_frozen_scenario_plays_the_same_under_any_seed():
    first, second = (passlane.run(SAMPLES / "scenario-v1.yaml", seed=seed).summary for seed in (0, 9))
    assert first["duration"] == 90
    assert first["distance"] == second["distance"] > 1000


def test_a_version_1_configuration_and_chart_drive_the_car():
    config, chart = SAMPLES / "config-v1.yaml", SAMPLES / "chart-v1.yaml"
    assert load_config(config).time_gap == 2
    assert passlane.run("overtake", config=config, chart=chart).summary["overtakes"] == 1
