"""Parameters: drawn from the seed, and equal to the same values written in the file."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import scenario

import passlane

# Each parameter with the range that it may span. Some fill a cell, some shape the tables, some do both.
RANGES = {
    "time": (2, 4),
    "step": (0.05, 0.2),
    "start": (100, 200),
    "speed": (0, 20),
    "gap": (300, 500),
    "size": (3, 9),
    "pace": (0.5, 3),
    "spacing": (30, 90),
    "width": (3, 4),
    "cars": (0, 5),
}
TEMPLATE = {
    "duration": "$time",
    "step": "$step",
    "road": {"length": 2000, "lanes": 2, "lane_width": "$width", "crosswalks": ["$gap"]},
    "ego": {"s": "$start", "speed": "$speed"},
    "vehicles": [{"name": "v", "kind": "$kind", "s": "$gap", "speed": "$speed", "length": "$size"}],
    "pedestrians": [{"name": "p", "s": 250, "d": -9, "speed": "$pace"}],
    "traffic": {"count": "$cars", "spacing": "$spacing"},
    "events": [
        {"when": {"time": "$pace"}, "actor": "v", "speed": {"to": "$size", "rate": "$pace"}},
        {"when": {"ego_within": "$start"}, "actor": "p", "walk": {"to_d": "$size"}},
    ],
    "expect": {"distance": {"max": "$spacing"}},
}


def declarations(low, high):
    return st.sampled_from([low, high, {"uniform": [low, high]}, {"values": [low, high]}])


@settings(max_examples=40)
@given(
    st.fixed_dictionaries({name: declarations(*span) for name, span in RANGES.items()}), st.integers(0, 2**63)
)
def test_a_drawn_episode_equals_the_file_with_its_values_written_in(declared, seed):
    template = scenario(**TEMPLATE, parameters=declared | {"kind": {"values": ["truck", "cyclist"]}})
    for drawn in passlane.run_many(template, 3, seed):
        values = drawn.summary["parameters"]
        literal = values | {"cars": round(values["cars"])}
        text = re.sub(r'"\$(\w+)"', lambda use, held=literal: json.dumps(held[use[1]]), json.dumps(TEMPLATE))
        written = passlane.run(scenario(**json.loads(text)), drawn.summary["seed"])
        assert drawn.summary == written.summary | {"parameters": values}
    assert np.array_equal(passlane.run(template, seed + 2).trace, written.trace)


def draws(declared, count=4000, **keys):
    return scenario(parameters={"x": declared}, **keys).cast(range(count)).values[:, 0]


def test_distributions_have_their_stated_shape():
    uniform, normal = draws({"uniform": ["36 km/h", 20]}), draws({"normal": [5, 2]})
    assert (uniform.min(), uniform.mean(), uniform.max()) == pytest.approx((10, 15, 20), abs=0.15)
    assert (normal.mean(), normal.std()) == pytest.approx((5, 2), abs=0.1)
    assert np.mean(draws({"values": [1, 1, 1, 7]}) == 7) == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(
    ("keys", "normal", "bounds"),
    [
        ({"ego": {"speed": "$x"}}, [50, 40], (0, 100)),
        ({"ego": {"s": "$x"}}, [2500, 2000], (0, 5000)),
        ({"road": {"length": 500, "lanes": "$x"}}, [8, 6], (1, 16)),
    ],
)
def test_a_normal_is_held_within_what_its_field_can_take(keys, normal, bounds):
    values = draws({"normal": normal}, **keys)
    assert (values.min(), values.max()) == bounds


@pytest.mark.parametrize("declared", [{"normal": [-5, 1]}, {"uniform": [-1, 20]}, {"values": [10, 200]}])
def test_a_value_that_its_field_cannot_take_is_refused_before_anything_runs(declared):
    with pytest.raises(passlane.InputError, match=r"ego\.speed: must be from 0 to 100 m/s.*with x = "):
        scenario(parameters={"x": declared}, ego={"speed": "$x"})


def test_overriding_one_parameter_leaves_the_others_draws():
    source = scenario(
        duration=1, parameters={name: {"uniform": [0, 30]} for name in "ab"}, ego={"speed": "$a"}
    )
    free = passlane.run(source, 4).summary["parameters"]
    for value in 10, np.float32(10), "36 km/h", "{values: [10]}":
        fixed = passlane.run(source, 4, "passive", parameters={"a": value}).summary
        assert fixed["parameters"] == {"a": 10, "b": free["b"]} and fixed["distance"] == pytest.approx(10)
    assert free["a"] != free["b"]
    for bad in {"c": 1}, {"a": float("nan")}, {"a": "fast"}:
        with pytest.raises(passlane.InputError):
            passlane.run(source, parameters=bad)
