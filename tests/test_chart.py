"""The lowered chart against the library that declares it."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import TWO_WAY, drive, rows, scripted, states

import passlane
from passlane.decision.chart import DEFAULT_CHART, GUARD_NUMBERS, chart_from, load_chart
from passlane.decision.guards import GUARDS, check_all
from passlane.decision.mind import Mind
from passlane.decision.walk import LibraryWalker, walk
from passlane.simulator.documents import parse_document
from passlane.simulator.jit import in_python
from passlane.simulator.records import table

TRUCK = {"road": TWO_WAY, "vehicles": [scripted("truck", 120, 12, kind="truck")], "duration": 25}


def lowered_choice(chart, state, holding):
    minds, chosen = table(Mind, 1), np.zeros(1, np.int64)
    minds["state"], minds["holding"] = state, holding
    walk(minds, chart.rules, chart.first_rule, chosen)
    return chosen[0]


def assert_agrees_with_library(chart, walker, state, holding):
    row = lowered_choice(chart, state, holding)
    assert row == walker.choose(state, holding)
    assert walker.model.state == (chart.edges[row].destination if row >= 0 else chart.leaves[state])


def test_every_edge_of_the_shipped_chart_fires_as_in_the_library():
    chart, random = load_chart(), np.random.default_rng(0)
    walker, fired = LibraryWalker(chart), set()
    for row, rule in enumerate(chart.rules):
        state = chart.leaves.index(chart.edges[row].source)
        for _ in range(200):
            noise = sum(int(bit) << n for n, bit in enumerate(random.random(len(GUARDS)) < random.random()))
            for holding in (noise, (noise | int(rule["must"])) & ~int(rule["must_not"])):
                assert_agrees_with_library(chart, walker, state, holding)
                fired.add(lowered_choice(chart, state, holding))
    assert fired == {-1, *range(len(chart.edges))}


@st.composite
def charts(draw):
    names = []

    def tree(prefix, depth):
        level = []
        for number in range(draw(st.integers(1, 3))):
            names.append(f"{prefix}s_{number}")
            state = {"name": f"s_{number}", "acts_as": "cruise"}
            if depth and draw(st.booleans()):
                state["children"] = tree(names[-1] + ".", depth - 1)
                state["initial"] = draw(st.sampled_from(state["children"]))["name"]
            level.append(state)
        return level

    declared = tree("", 2)
    state, guards = st.sampled_from(names), st.lists(st.sampled_from(list(GUARD_NUMBERS)[:4]), max_size=2)
    rule = st.fixed_dictionaries(
        {
            "source": st.lists(state, min_size=1, max_size=2),
            "dest": state,
            "conditions": guards,
            "unless": guards,
        }
    )
    data = {"initial": draw(state), "states": declared, "transitions": draw(st.lists(rule, max_size=10))}
    return chart_from(parse_document(json.dumps(data), "random.yaml"), {})


@settings(max_examples=60, deadline=None, derandomize=True)
@given(charts())
def test_any_chart_lowers_to_what_the_library_does(chart):
    walker = LibraryWalker(chart)
    for state in range(len(chart.leaves)):
        for holding in range(16):
            assert_agrees_with_library(chart, walker, state, holding)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(0, 2 ** len(GUARDS) - 1))
def test_the_emergency_rule_wins_from_every_state(holding):
    chart = load_chart()
    for state, leaf in enumerate(chart.leaves):
        row = lowered_choice(chart, state, holding | 1 << GUARD_NUMBERS["collision_imminent"])
        assert leaf == "emergency" or chart.edges[row].destination == "emergency"


def test_guards_are_checked_in_the_order_that_they_are_named_in():
    assert in_python(check_all).__code__.co_names == tuple(guard.name for guard in GUARDS)


def test_a_chart_that_loops_takes_one_transition_a_tick(tmp_path):
    path = tmp_path / "loop.yaml"
    path.write_text(
        "{initial: cruise, states: [cruise, follow],"
        " transitions: [{source: cruise, dest: follow}, {source: follow, dest: cruise}]}"
    )
    result = drive(duration=5, options={"chart": path})
    assert len(result.transitions) == 50
    assert list(rows(result)["state"][:3]) == ["follow", "cruise", "follow"]


def rewired(tmp_path, old, new):
    text = DEFAULT_CHART.read_text()
    assert old in text
    (tmp_path / "chart.yaml").write_text(text.replace(old, new, 1))
    return tmp_path / "chart.yaml"


def test_a_python_guard_runs_through_the_library(tmp_path):
    path = rewired(tmp_path, "      - signalled\n", "      - signalled\n      - late\n")
    always = drive(**TRUCK, options={"chart": load_chart(path, {"late": lambda now: True})})
    assert always.summary == drive(**TRUCK).summary
    late = drive(**TRUCK, options={"chart": load_chart(path, {"late": lambda now: now.ego.time >= 8})})
    assert late.transitions[states(late).index("overtake.pull_out") - 1].time == pytest.approx(8)


def test_a_python_guard_that_raises_fails_its_episode(tmp_path):
    path = rewired(tmp_path, "[leader_near]", "[broken]")
    summary = drive(**TRUCK, options={"chart": load_chart(path, {"broken": lambda now: 1 / 0})}).summary
    assert summary["ended_by"] == "error"
    assert "ZeroDivisionError" in summary["failures"][0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "dest: emergency",
            "dest: emergancy",
            r"line \d+.*unknown state 'emergancy'; did you mean 'emergency'",
        ),
        (
            "- sight_clear",
            "- sight_claer",
            r"line \d+.*unknown guard 'sight_claer'; did you mean 'sight_clear'",
        ),
        ("  - yield\n", "  - yield\n  - dawdle\n", "'dawdle' needs `acts_as`"),
        ("  - yield\n", "  - yield\n  - yield\n", "already a state 'yield'"),
        ("version: 1", "version: 2", "version"),
    ],
)
def test_a_miswired_chart_is_refused_by_line(tmp_path, old, new, message):
    with pytest.raises(passlane.InputError, match=message):
        load_chart(rewired(tmp_path, old, new))
