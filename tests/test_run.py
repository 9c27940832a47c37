"""passlane.run, users' policies and the command line."""

import csv
import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from support import drive, scenario

import passlane

POLICIES = """
import os
import numpy as np
import passlane

print("imported")

def function(seen):
    if passlane.Observation(seen).acceleration == 0:
        print("from Python"), os.write(1, b"from C\\n")
    return [0.1, 0]

class Stateful:
    pedal = 0.0
    def __call__(self, seen):
        self.pedal += 0.01
        return [self.pedal, 0]

class Batched:
    batched = True
    def reset(self, mask):
        self.pedal = np.zeros(len(mask))
    def __call__(self, seen):
        self.pedal += 0.01
        return np.column_stack([self.pedal, 0 * self.pedal])
"""
SHORT = """
duration: 2
parameters: {speed: {uniform: [10, 20]}}
road: {length: 1000}
ego: {speed: $speed}
vehicles: [{name: =lead, s: 200, speed: 10}]
"""
VARIED = scenario(duration=2, parameters={"v": {"uniform": [10, 20]}}, ego={"speed": "$v"})


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "mine.py").write_text(POLICIES)
    (tmp_path / "short.yaml").write_text(SHORT)


def summaries(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_trace_has_a_row_per_actor_per_step_from_time_0():
    trace = drive("passive", duration=1, vehicles=[{"name": "lead", "s": 200, "kind": "truck"}]).trace
    assert trace["time"].tolist() == [tick / 10 for tick in range(11) for _ in range(2)]
    fields = ["name", "kind", "x", "y", "heading", "speed", "length", "width", "state", "origin_offset"]
    assert trace[fields][0].item() == ("ego", "car", 50, -1.75, 0, 20, 4.5, 1.8, "", 0)


def test_a_batch_equals_its_episodes_played_alone_on_any_number_of_cores():
    alone = [passlane.run("urban", seed).summary for seed in (0, 150, 159)]
    one, two = ([each.summary for each in passlane.run_many("urban", 160, jobs=jobs)] for jobs in (1, 2))
    assert one == two and [one[0], one[150], one[159]] == alone


def test_a_class_and_a_batched_policy_start_afresh_in_each_episode(cli):
    run = "run", "short.yaml", "--json", "--policy"
    each, batched = (
        summaries(cli(*run, f"mine:{name}", "--episodes", 3)) for name in ("Stateful", "Batched")
    )
    assert each == batched and each[2:] == summaries(cli(*run, "mine:Stateful", "--seed", 2))
    assert all(summary["final_speed"] > summary["parameters"]["speed"] for summary in each)


@pytest.mark.parametrize("name", ["function", "Stateful"])
def test_workers_import_a_policy_from_this_folder_and_print_nothing_among_the_json(fresh, name):
    run = "-m", "passlane", "run", "short.yaml", "--json", "--episodes", 20, "--policy", f"mine:{name}"
    one, two = fresh(*run), fresh(*run, "--jobs", 2)
    assert summaries(one) == summaries(two) and [each["seed"] for each in summaries(two)] == list(range(20))
    assert "imported" in two.stderr and two.returncode == 0


def test_workers_that_have_served_before_find_a_policy_in_a_new_folder(fresh, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "other.py").write_text("def idle(seen): return 0, 0")
    code = """
import passlane
for policy in "mine:Stateful", "sub/other.py:idle":
    assert all(each.summary["passed"] for each in passlane.run_many("short.yaml", 20, jobs=2, policy=policy))
"""
    done = fresh("-c", code)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (sys.exit, "raised SystemExit"),
        (lambda: np.nan, "bad action"),
    ],
)
def test_a_policy_that_fails_fails_only_that_episode(batched, fault, message):
    def policy(seen):
        fast = np.asarray(passlane.Observation(seen).speed > 15)
        return np.stack([np.where(fast, fault(), 0) if fast.any() else 0 * fast, 0 * fast], axis=-1)

    policy.batched = batched
    played = [each.summary for each in passlane.run_many(VARIED, 10, policy=policy)]
    assert {summary["passed"] for summary in played} == {False, True}
    for summary in played:
        assert summary["ended_by"] == ("error" if summary["parameters"]["v"] > 15 else "duration")
        assert summary["passed"] or message in summary["failures"][0]


def test_list_names_the_built_in_scenarios(cli):
    assert {"overtake", "highway", "rural", "urban"} <= {
        line.split()[0] for line in cli("list").stdout.splitlines()
    }


def test_json_is_the_python_summary(cli):
    done = cli("run", "short.yaml", "--json", "--seed", 5, "--set", "speed=54 km/h", "--policy", "passive")
    assert summaries(done) == [passlane.run("short.yaml", 5, "passive", parameters={"speed": 15}).summary]


def test_a_failed_expectation_exits_with_1_and_says_why(cli):
    done = cli("run", "overtake", "--headless", "--policy", "passive")
    assert done.returncode == 1 and "at-fault collision with truck" in done.stdout


def test_a_trace_file_holds_the_trace_and_no_formula(cli, tmp_path):
    assert len(summaries(cli("run", "short.yaml", "--json", "--trace", "out/t.csv"))) == 1
    written = list(csv.DictReader((tmp_path / "out" / "t.csv").read_text().splitlines()))
    assert [float(row["x"]) for row in written] == pytest.approx(
        passlane.run("short.yaml").trace["x"], abs=1e-6
    )
    assert written[1]["name"] == "'=lead"


def test_with_no_display_it_writes_a_gif_and_replaces_nothing(fresh, tmp_path):
    (tmp_path / "short.gif").write_text("mine")
    done = fresh("-m", "passlane", "run", "short.yaml")
    assert str(tmp_path / "short-2.gif") in done.stdout and (tmp_path / "short.gif").read_text() == "mine"
    assert (tmp_path / "short-2.gif").read_bytes().startswith(b"GIF89a")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("overtak", "did you mean 'overtake'"),
        ("absent.yaml", "absent.yaml: cannot read"),
        ("short.yaml --set sped=3", "did you mean 'speed'"),
        ("short.yaml --set speed", "expected NAME=VALUE"),
        ("short.yaml --policy pasive", "did you mean 'passive'"),
        ("short.yaml --policy mine:absent", "cannot be imported"),
        ("short.yaml --actions both", "unknown kind of actions"),
        ("short.yaml --model absent.npz", "absent.npz"),
        ("short.yaml --config short.yaml", "unknown key"),
        ("short.yaml --chart absent.yaml", "absent.yaml"),
        ("short.yaml --episodes 0", "--episodes"),
        (f"short.yaml --episodes {10**30}", "a seed must be"),
        ("short.yaml --trace short.yaml", "written as .csv"),
        ("short.yaml --trace mine.py/t.csv", "cannot write"),
        ("short.yaml --video mine.py/v.gif", "cannot write"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(cli, arguments, message):
    done = cli("run", "--json", *arguments.split())
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


@pytest.mark.parametrize("cores", ["--jobs 1", "--jobs 2", "--jobs 2 --policy mine:Stateful"])
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGPIPE])
def test_ctrl_c_or_a_closed_pipe_ends_it_quietly(tmp_path, how, cores):
    command = [sys.executable, "-m", "passlane", "run", "short.yaml", "--json", "--episodes", "100000000"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*command, *cores.split()], cwd=tmp_path, preexec_fn=_heed_ctrl_c, **pipes
    ) as process:
        process.stdout.readline()
        os.killpg(process.pid, how) if how == signal.SIGINT else process.stdout.close()
        said = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + how and "Traceback" not in said and "Warning" not in said


def _heed_ctrl_c():
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits it as ignored


def test_help_loads_nothing_heavy(fresh):
    imported = fresh("-X", "importtime", "-m", "passlane", "--help").stderr.split()
    assert "typer" in imported and not {"numpy", "numba", "pydantic", "pygame"} & set(imported)
