"""Run with `pytest`, which also plays scenario.yaml as it stands. These tests use your own logic."""

import pytest

MINE = {"config": "config.yaml", "chart": "chart.yaml"}


@pytest.mark.parametrize("seed", range(3))
def test_my_logic_meets_the_scenario(run_scenario, seed):
    result = run_scenario("scenario.yaml", seed=seed, **MINE)
    assert result.summary["failures"] == []


def test_it_stays_behind_a_truck_at_the_speed_limit(run_scenario):
    result = run_scenario("scenario.yaml", parameters={"truck_speed": "80 km/h"}, **MINE)
    assert "overtake.pull_out" not in result.states
    assert result.summary["collisions"] == 0
