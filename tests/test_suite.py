"""passlane test: suites, grids, baselines and their outputs."""

import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import mutation
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ONE_LANE, TWO_WAY, drive, scripted

from passlane.decision.chart import load_chart
from passlane.scenarios.judge.baseline import Baseline, behaviour_of
from passlane.scenarios.judge.changes import compare
from passlane.scenarios.judge.metrics import REGISTERED
from passlane.scenarios.judge.suite import load_suite
from passlane.scenarios.play.heat import play
from passlane.scenarios.play.policies import Setup, load_setup
from passlane.scenarios.play.runner import run_all

SAMPLES = Path(__file__).parent / "samples"
PASS = {
    "name": "pass",
    "duration": 25,
    "parameters": {"truck": 14},
    "road": TWO_WAY,
    "ego": {"s": 20, "speed": 16},
    "vehicles": [scripted("truck", 60, "$truck", kind="truck"), scripted("car", 650, 22, oncoming=True)],
}
CRUISE = {"duration": 10, "parameters": {"v": 20}, "road": ONE_LANE, "ego": {"speed": "$v"}}


def write(path, base=CRUISE, **keys):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(base | keys))


def summaries(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_built_in_suite_passes_and_covers_every_transition():
    suite = load_suite()
    results = list(run_all(suite.cases(), load_setup()))
    assert len(results) >= 60
    assert [result.summary["scenario"] for result in results if not result.summary["passed"]] == []
    assert not any(member.scenario.plan.known_failure for member in suite.members)
    assert {each.edge for result in results for each in result.transitions} == set(load_chart().edges)


def test_the_built_in_suite_catches_nine_mutants_in_ten():
    missed, count = mutation.survivors()
    assert len(missed) <= 0.1 * count, missed


def test_a_grid_runs_every_seed_at_every_point(cli):
    write("a.yaml", parameters={"v": 20, "far": {"grid": [1, 2]}})
    found = summaries(
        cli("test", "a.yaml", "--grid", "v=36 km/h:72 km/h:18 km/h", "--seeds", 2, "--seed", 5, "--json")
    )
    assert [(each["parameters"]["v"], each["parameters"]["far"], each["seed"]) for each in found] == [
        (v, far, seed) for v in (10, 15, 20) for far in (1, 2) for seed in (5, 6)
    ]
    assert [each["min_speed"] for each in found[::4]] == [10, 15, 20]


def test_a_failure_comes_with_a_command_that_reproduces_it(cli):
    write("my suite/a.yaml", expect={"distance": {"min": 150}})
    done = cli("test", "my suite", "--grid", "v=10,20", "--policy", "passive")
    assert done.returncode == 1
    assert "distance is 100 m, expected at least 150 m" in done.stdout
    [command] = [line for line in done.stdout.splitlines() if "passlane explain" in line]
    again = cli(*shlex.split(command)[1:], "--json")
    assert (again.returncode, summaries(again)[0]["distance"]) == (1, pytest.approx(100))


def test_a_folder_gives_its_scenarios_and_names_what_it_passes_over(cli):
    write("s/a/same.yaml"), write("s/b/same.YML"), write("s/.hidden/x.yaml", road=1)
    Path("s/config.yaml").write_text("time_gap: 2")
    done = cli("test", "s", "s/a/same.yaml")
    assert done.returncode == 0
    assert all(
        text in done.stdout for text in ("same [a/same.yaml]", "same [b/same.YML]", "config.yaml", "2 of 2")
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty"], "the suite is empty"),
        (["a.yaml", "--set", "w=1"], "no scenario has a parameter 'w'"),
        (["a.yaml", "--grid", "v=5:1:1"], "a grid goes up"),
        (["a.yaml", "--grid", "v=0:50:1e-9"], "at most 100,000"),
        (["a.yaml", "--baseline", "none.json"], "--update-baseline"),
        (["a.yaml", "--junit", "a.yaml"], "would overwrite"),
        (
            ["a.yaml", "--baseline", "notes.txt", "--update-baseline"],
            "notes.txt, line 1: not a Passlane baseline",
        ),
        (["broken"], "did you mean 'road'"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(cli, arguments, message):
    write("a.yaml"), write("broken/b.yaml", {"raod": ONE_LANE, "ego": {}})
    Path("empty").mkdir(), Path("notes.txt").write_text("mine")
    done = cli("test", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert (Path("notes.txt").read_text(), json.loads(Path("a.yaml").read_text())) == ("mine", CRUISE)


def test_junit_has_a_case_for_each_episode_and_keeps_names_as_text(cli):
    write("a.yaml", name='<b> & "\x1b[0m"', expect={"min_speed": {"min": 15}})
    write("b.yaml", expect={"overtakes": 1}, known_failure="nobody to pass")
    assert cli("test", ".", "--grid", "v=10,20", "--junit", "out.xml").returncode == 1
    suite = ElementTree.parse("out.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["4", "1", "2"]
    assert [[note.tag for note in case] for case in suite] == [["failure"], [], ["skipped"], ["skipped"]]
    assert suite[0].get("classname") == '<b> & "\\x1b[0m"'


def test_a_known_failure_is_excused_only_while_it_fails_by_its_driving(cli):
    write("a.yaml", expect={"min_speed": {"min": 15}}, known_failure="too slow")
    Path("bad.py").write_text("def policy(observation):\n    return 1 / 0\n")
    assert cli("test", "a.yaml", "--set", "v=10").returncode == 0
    assert "no longer fails" in (done := cli("test", "a.yaml")).stdout
    assert done.returncode == cli("test", "a.yaml", "--policy", "bad:policy").returncode == 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_users_metric_can_be_expected(cli, jobs, request):
    request.addfinalizer(REGISTERED.clear)
    module = f"metrics_{jobs}"
    Path(f"{module}.py").write_text(
        "import passlane\n"
        "@passlane.metric(unit='m')\n"
        "def reach(result):\n    return result.trace['x'].max()\n"
    )
    write("a.yaml", expect={"reach": {"min": "0.15 km"}})
    done = cli(
        "test",
        "a.yaml",
        "--metrics",
        module,
        "--grid",
        "v=10,20",
        "--policy",
        "passive",
        "--json",
        "--jobs",
        jobs,
    )
    assert [(round(each["reach"]), each["failures"]) for each in summaries(done)] == [
        (100, ["reach is 100 m, expected at least 150 m"]),
        (200, []),
    ]


@pytest.mark.parametrize(
    ("expect", "passes"),
    [
        ({"states": ["follow", "overtake.return"]}, True),
        ({"states": ["overtake.return", "overtake.pull_out"]}, False),
        ({"states": ["follow -> overtake", "overtake.pull_out -> overtake.pass"]}, True),
        ({"states": ["follow -> overtake.pull_out"]}, False),
        ({"never": ["overtake.pass -> cruise"]}, True),
        ({"never": ["overtake"]}, False),
    ],
)
def test_the_order_of_states_can_be_expected(expect, passes):
    assert drive(**PASS, expect=expect).summary["passed"] is passes


def test_a_baseline_names_the_first_divergence_and_its_numbers(cli):
    write("a.yaml", PASS)
    Path("careful.yaml").write_text("oncoming_margin: 8")
    stored = ("test", "a.yaml", "--baseline", "base.json")
    assert cli(*stored, "--update-baseline").returncode == cli(*stored).returncode == 0
    text = Path("base.json").read_text()
    done = cli(*stored, "--config", "careful.yaml", "--json")
    change = summaries(done)[0]["baseline"]
    assert (done.returncode, change["verdict"], change["time"]) == (1, "worse", 0.6)
    assert change["divergence"].startswith(
        "at 0.6 s was overtake.pull_out, now overtake.prepare: oncoming gap"
    )
    assert Path("base.json").read_text() == text

    cli(*stored, "--config", "careful.yaml", "--update-baseline")
    assert "better: at 0.6 s was overtake.prepare, now overtake.pull_out" in cli(*stored).stdout


def test_a_policy_with_no_chart_is_compared_by_its_path(cli):
    write("a.yaml")
    cli("test", "a.yaml", "--policy", "passive", "--update-baseline")
    done = cli("test", "a.yaml", "--policy", "passive", "--set", "v=19.9")
    assert (done.returncode, "by 0 s speed was 20 m/s, now 19.9 m/s" in done.stdout) == (1, True)


def test_missing_and_new_scenarios_are_reported(cli):
    write("s/a.yaml"), write("s/b.yaml")
    cli("test", "s", "--baseline", "base.json", "--update-baseline")
    Path("s/b.yaml").rename("s/c.yaml")
    done = cli("test", "s", "--baseline", "base.json")
    assert done.returncode == 1
    assert "b (seed 0): missing" in done.stdout
    assert "c (seed 0): new" in done.stdout


@settings(max_examples=25)
@given(speed=st.floats(8, 17), nudge=st.floats(-1e-7, 1e-7))
def test_rounding_is_no_change_but_a_slightly_faster_truck_is(tmp_path_factory, speed, nudge):
    write(path := tmp_path_factory.getbasetemp() / "nudged.yaml", PASS)
    setup = Setup("default", "continuous", load_setup().logic, outlined=True)
    cases = load_suite([path]).members[0].scenario.cast([0, 0, 0])
    cases.values[:, 0] = speed, speed + nudge, speed + 0.3
    was, nudged, moved = play([cases], setup)
    assert compare(behaviour_of(was), behaviour_of(nudged), cases[1:2], nudged, setup) is None
    assert compare(behaviour_of(was), behaviour_of(moved), cases[2:], moved, setup) is not None


def test_a_version_1_baseline_opens():
    behaviour = Baseline(SAMPLES / "baseline-v1.json").take("pass (seed 0)")
    assert (behaviour.passed, behaviour.numbers["overtakes"]) == (True, 1)
    assert behaviour.path[0] == (0, 20, -1.75, 16)
    assert behaviour.states[3] == (0.6, "overtake.pull_out")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ('"passed": true', '"passed": []', "passed"),
        ("\n}}", "", "line"),
    ],
)
def test_a_damaged_baseline_is_refused(cli, old, new, message):
    write("a.yaml", PASS)
    Path("base.json").write_text((SAMPLES / "baseline-v1.json").read_text().replace(old, new))
    done = cli("test", "a.yaml", "--baseline", "base.json")
    assert (done.returncode, "base.json" in done.stderr, message in done.stderr) == (2, True, True)
