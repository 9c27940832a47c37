import json
import re
import shlex
import tomllib
from pathlib import Path

import pytest

from passlane.scenarios.describe.library import built_in
from passlane.scenarios.describe.schema import ScenarioFile
from pytest_passlane import KEYS, NEUTRAL_KEYS, is_scenario

ROAD = "duration: 10\nroad: {length: 1000, speed_limit: 20}\nego: {speed: 20}\n"
# Holding 20 m/s for 10 s, it hits what stands at 100 m and not what stands at 500 m.
BLOCKED = ROAD + "parameters: {at: {grid: [100, 500]}}\nvehicles: [{name: rock, kind: obstacle, s: $at}]\n"
UNRELATED = {
    "docker-compose.yml": "version: '3'\nservices:\n  road: {image: x}\n  ego: {image: y}\n",
    "ci.yaml": "name: CI\nevents: [push]\nduration: 5\ncategory: road\n",
    "test_api.tavern.yaml": "test_name: a\nstages: []\nexpect: 200\n---\ntest_name: b\n",
    "template.yaml": "{{ if .Values.road }}\nkind: !Ref [\n{{ road: }}",
    "address.yaml": "name: Home\nroad: High Street\ndescription: A house\n",
    "simulator.yaml": "ego: {}\nroad: {}\nsensors: []\nweather: rain\nrenderer: gl\n",
    "list.yaml": "- road: a\n  ego: b\n",
    "empty.yaml": "",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def outcomes(done):
    return {name: word for word, name in re.findall(r"^(PASSED|FAILED|XFAIL|ERROR) (\S+)", done.stdout, re.M)}


def test_an_unrelated_project_is_left_alone_and_loads_nothing_of_ours(fresh, tmp_path):
    heavy = {"passlane", "numba", "numpy", "gymnasium", "pydantic", "wrapt"}
    write(
        tmp_path, UNRELATED | {"test_it.py": f"import sys\ndef test(): assert not {heavy} & set(sys.modules)"}
    )
    (tmp_path / "binary.yaml").write_bytes(bytes(range(256)))
    (tmp_path / "gone.yaml").symlink_to("nowhere")
    done = fresh("-m", "pytest", "-p", "pytest_passlane", "-rA", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert outcomes(done) == {"test_it.py::test": "PASSED"}, done.stdout


def test_the_entry_point_names_the_plugin_and_its_keys_are_a_scenarios():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["entry-points"]["pytest11"] == {"passlane": is_scenario.__module__}
    assert set(ScenarioFile.model_fields) == KEYS | NEUTRAL_KEYS
    assert all(is_scenario(path, named=False) for path in built_in().values())


def test_scenarios_are_found_however_they_were_saved(users_pytest, tmp_path):
    saved = {
        "bom.yaml": ROAD.replace("\n", "\r\n").encode("utf-8-sig"),
        "wide.YML": ROAD.encode("utf-16"),
        "json.yaml": json.dumps({"road": {"length": 100}, "ego": {}, "duration": 1}, indent=2).encode(),
        "indented.yaml": ("---\n  " + ROAD.replace("\n", "\n  ")).encode(),
    }
    for name, content in saved.items():
        (tmp_path / name).write_bytes(content)
    assert outcomes(users_pytest()) == {f"{name}::seed=0": "PASSED" for name in saved}


def test_each_episode_is_an_item_and_a_failure_says_how_to_repeat_it(users_pytest, cli, tmp_path):
    write(tmp_path, {"my roads/a.yaml": BLOCKED})
    done = users_pytest("my roads", "--passlane-policy=passive", "--passlane-seeds=2", "--passlane-seed=7")
    assert "2 failed, 2 passed" in done.stdout
    assert "FAILED my roads/a.yaml::at=100,seed=8 - " in done.stdout
    assert "at-fault collision with rock at 4.86 s" in done.stdout  # 100 m less two half lengths
    assert "Traceback" not in done.stdout and "pytest_items" not in done.stdout
    words = shlex.split(re.findall(r"passlane explain (.*)", done.stdout)[1])
    again = json.loads(cli("run", *words, "--json").stdout)
    assert (again["seed"], again["collisions"], again["parameters"]) == (8, 1, {"at": 100})
    alone = users_pytest("my roads/a.yaml::at=500,seed=0", "--passlane-policy=passive", "-m", "passlane")
    assert "= 1 passed" in alone.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROAD.replace("road", "raod"), "a.yaml, line 2: raod: unknown key 'raod'; did you mean 'road'?"),
        (ROAD.replace("1000,", "[1000,"), "not valid YAML"),
        (ROAD + "expect: {never: [overtak]}", "the chart has no state 'overtak'"),
        ("road: {length: 100}\nvehicles: []", "ego: this is required"),
        (ROAD + "parameters: {a: &n {grid: {from: 1, to: 1000, step: 1}}, b: *n}", "1,000,000 episodes"),
    ],
)
def test_a_broken_scenario_is_a_clean_error(users_pytest, tmp_path, text, message):
    write(tmp_path, {"a.yaml": text})
    done = users_pytest()
    assert done.returncode == 2
    assert message in done.stdout
    assert ".py" not in done.stdout


@pytest.mark.parametrize("option", ["--passlane-seeds=0", "--passlane-model=lost.npz", "--passlane-policy=x"])
def test_a_bad_option_is_reported_once(users_pytest, tmp_path, option):
    write(tmp_path, {"a.yaml": ROAD, "b.yaml": ROAD})
    done = users_pytest(option)
    assert (done.returncode, list(outcomes(done).values())) == (2, ["ERROR"])
    assert ".py" not in done.stdout


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("passive", ["XFAIL", "PASSED"]),
        ("default", ["PASSED", "FAILED"]),
        ("bad.py:act", ["FAILED", "FAILED"]),
    ],
)
def test_known_failures_agree_with_passlane_test(users_pytest, cli, tmp_path, policy, expected):
    write(tmp_path, {"a.yaml": BLOCKED + "known_failure: it is blind", "bad.py": "def act(seen): 1 / 0"})
    done = users_pytest(f"--passlane-policy={policy}")
    assert [outcomes(done)[f"a.yaml::at={at},seed=0"] for at in (100, 500)] == expected
    assert ("remove its known_failure" in done.stdout) == (policy == "default")
    assert done.returncode == cli("test", "a.yaml", "--policy", policy).returncode


def test_metrics_from_conftest_judge_a_scenario_and_reach_the_command(users_pytest, tmp_path):
    metric = "import passlane\n@passlane.metric\ndef last_x(result): return result.trace['x'][-1]"
    write(tmp_path, {"sub/conftest.py": metric, "sub/a.yaml": ROAD + "expect: {last_x: {max: 150}}"})
    done = users_pytest("--passlane-policy=passive")
    assert "last_x is 200, expected at most 150" in done.stdout
    assert "--metrics sub/conftest.py" in done.stdout


def test_the_ini_file_sets_the_logic_of_items_and_of_the_fixture(users_pytest, tmp_path, monkeypatch):
    test = """
def test_default(run_scenario):
    assert abs(run_scenario("a.yaml").summary["final_speed"] - 15) < 0.5
def test_own(run_scenario):
    assert run_scenario("a.yaml", config="own.yaml", seed=4).summary["final_speed"] > 19.9
"""
    files = {"pytest.ini": "[pytest]\npasslane_config = slow.yaml", "slow.yaml": "top_speed: 15"}
    files |= {"x/y/a.yaml": ROAD + "expect: {final_speed: {max: 15.5}}", "x/y/own.yaml": "top_speed: 30"}
    write(tmp_path, files | {"x/y/test_it.py": test})
    monkeypatch.chdir(tmp_path / "x")
    assert "= 3 passed" in users_pytest().stdout


def test_workers_share_the_items_and_agree(fresh, tmp_path):
    write(tmp_path, {"a.yaml": BLOCKED + "known_failure: it is blind", "b.yaml": BLOCKED})
    plugins = ("-p", "pytest_passlane", "-p", "xdist.plugin", "-n", "2")
    options = ("--passlane-policy=passive", "--passlane-seeds=3")
    done = fresh("-m", "pytest", *plugins, *options, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert "3 failed, 6 passed, 3 xfailed" in done.stdout
