"""Campaigns give the same output however they are shared out, and whatever is killed on the way."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import psutil
import pytest
from support import scenario

import passlane
from passlane.scenarios.describe.scenario import load_scenario
from passlane.scenarios.play import runner
from passlane.scenarios.play.policies import load_setup
from passlane.scenarios.play.scale import cluster, workers
from passlane.scenarios.play.scale.packing import pack, unpack

SCENARIO = """
duration: 3
parameters: {speed: {grid: [10, 12, 14, 16, 18, 20]}, gap: {uniform: [40, 60]}}
road: {length: 2000, oncoming_lanes: 1, speed_limit: 25}
ego: {s: 20, speed: $speed}
vehicles: [{name: slow, s: $gap, speed: 8}]
expect: {max_speed: {max: 17}}
"""
MINE = """
import os, signal, time
from pathlib import Path
import passlane

GAIN = float(Path("gain.txt").read_text())

@passlane.metric
def rows(result):
    return len(result.trace)

class Gentle:
    def __init__(self):
        self.first = True

    def __call__(self, seen):
        import lazy
        if self.first and (log := os.environ.get("LOG")):
            with open(log, "a") as file:
                print(os.getpid(), file=file)
            while os.path.getsize(log) > 250 and os.path.exists(log + ".hold"):
                time.sleep(0.02)
        self.first = False
        return GAIN * lazy.factor(passlane.Observation(seen).speed), 0

def fatal(seen):
    if passlane.Observation(seen).speed > 19:
        os.kill(os.getpid(), signal.SIGKILL)
    return 0, 0
"""
GENTLE = "test", "s.yaml", "--seeds", 12, "--policy", "mine:Gentle", "--json"


@pytest.fixture(autouse=True)
def folder(tmp_path):
    files = {"s.yaml": SCENARIO, "mine.py": MINE, "gain.txt": "0.1", "lazy.py": "def factor(v): return -1"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def start(tmp_path, *arguments, **variables):
    def heed_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, "-P", "-m", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(
        command, cwd=tmp_path, env=os.environ | variables, preexec_fn=heed_ctrl_c, **pipes
    )


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.02)
    raise TimeoutError


@contextmanager
def held(tmp_path, log, *arguments):
    """A campaign whose policy has stopped part of the way through, until the block ends."""
    log.write_text("")
    (hold := log.with_name("log.hold")).touch()
    with start(tmp_path, "passlane", *arguments, LOG=str(log)) as process:
        try:
            until(lambda: log.stat().st_size > 250 or process.poll() is not None)
            assert process.poll() is None, process.stderr.read()
            yield process, hold
        finally:
            hold.unlink(missing_ok=True)


def interrupt(tmp_path, how, *arguments):
    with held(tmp_path, tmp_path / "log", *arguments) as (process, _):
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_campaign_resumes_to_the_same_output(fresh, tmp_path, journals, how):
    command = *GENTLE, "--junit", "out.xml", "--update-baseline"
    outputs = tmp_path / "out.xml", tmp_path / "passlane-baseline.json"
    whole = fresh("-m", "passlane", *command)
    written = [path.read_text() for path in outputs]
    for path in outputs:
        path.unlink()

    interrupt(tmp_path, how, *command)
    for log in journals.glob("*-wal"):  # tear the last record
        os.truncate(log, log.stat().st_size - 100)
    (log := tmp_path / "log").write_text("")
    resumed = fresh("-m", "passlane", *command, LOG=str(log))
    assert "Resuming" in resumed.stderr and resumed.stdout == whole.stdout
    assert resumed.stderr.split("min ttc")[1] == whole.stderr.split("min ttc")[1]
    assert [path.read_text() for path in outputs] == written
    assert len(lines(whole)) == 72 and not list(journals.iterdir())
    assert len(log.read_text().split()) < 72 or how == signal.SIGKILL


@pytest.mark.parametrize(
    ("name", "text"),
    [("lazy.py", "def factor(v): return -1 if v < 11 else -2"), ("gain.txt", "0.10")],
)
def test_a_change_to_what_a_policy_reads_starts_afresh(fresh, tmp_path, name, text):
    command = "test", "s.yaml", "--seeds", 16, "--policy", "mine:Gentle"
    interrupt(tmp_path, signal.SIGKILL, *command)
    (tmp_path / name).write_text(text)  # the first heat is as it was
    done = fresh("-m", "passlane", *command)
    assert "Resuming" not in done.stderr and "of 96 episodes passed" in done.stdout


@pytest.fixture
def cut_short(cli, monkeypatch):
    """Run a command of the stack's in this process, with Ctrl-C in its third heat."""

    def run(*arguments):
        heats, play = iter(range(3)), runner.play

        def interrupted(*given):
            if next(heats) == 2:
                raise KeyboardInterrupt
            return play(*given)

        with monkeypatch.context() as patch:
            patch.setattr(runner, "play", interrupted)
            assert cli(*arguments).returncode == 130

    return run


STACK = "test", "s.yaml", "--seeds", 100


def test_transitions_and_outlines_survive_the_journal(cli, cut_short, tmp_path):
    whole = cli(*STACK, "--update-baseline", "--baseline", "whole.json")
    cut_short(*STACK, "--update-baseline", "--baseline", "resumed.json")
    resumed = cli(*STACK, "--update-baseline", "--baseline", "resumed.json")
    assert "after 512 episodes" in resumed.stderr
    assert resumed.stdout.replace("resumed.json", "whole.json") == whole.stdout
    assert (tmp_path / "whole.json").read_text() == (tmp_path / "resumed.json").read_text()


@pytest.mark.parametrize(
    "other",
    ["--fresh", "--seed 1", "--set gap=50", "--model cautious", "--update-baseline", "edit", "damage"],
)
def test_only_the_same_campaign_resumes(cli, cut_short, tmp_path, journals, other):
    cut_short(*STACK)
    if other == "edit":  # which only the later episodes would show
        (tmp_path / "s.yaml").write_text(SCENARIO.replace("18, 20", "18, 21"))
    if other == "damage":
        [journal] = journals.iterdir()
        os.truncate(journal, journal.stat().st_size // 2)
    done = cli(*STACK, *other.split() * other.startswith("-"))
    assert "Resuming" not in done.stderr and "of 600 episodes passed" in done.stdout


def test_a_second_campaign_at_once_leaves_the_first_its_journal(fresh, tmp_path):
    with held(tmp_path, tmp_path / "log", *GENTLE) as (process, _):
        second = fresh("-m", "passlane", *GENTLE)
        process.kill()
    resumed = fresh("-m", "passlane", *GENTLE)
    assert "Resuming" in resumed.stderr and "Resuming" not in second.stderr
    assert lines(resumed) == lines(second)


def test_a_killed_process_loses_nothing(fresh, tmp_path):
    with held(tmp_path, log := tmp_path / "log", *GENTLE, "--jobs", 2) as (process, hold):
        os.kill(int(log.read_text().split()[-1]), signal.SIGKILL)
        hold.unlink()
        assert process.communicate()[0] == fresh("-m", "passlane", *GENTLE).stdout != ""


def test_workers_end_with_a_killed_campaign(tmp_path):
    with held(tmp_path, tmp_path / "log", *GENTLE, "--jobs", 2) as (process, _):
        assert psutil.Process(process.pid).children()
        process.kill()
        process.communicate(timeout=60)  # they hold its standard error open


def test_a_policy_that_kills_its_process_fails_that_episode(fresh):
    done = fresh("-m", "passlane", "test", "s.yaml", "--policy", "mine:fatal", "--jobs", 2, "--json")
    assert [each["ended_by"] == "error" for each in lines(done)] == [False] * 5 + [True]
    assert "the process died" in lines(done)[5]["failures"][0] and done.returncode == 1


def test_processes_that_take_over_from_threads_give_the_same_results(tmp_path, monkeypatch):
    def outcomes(jobs):
        played = passlane.run_many(tmp_path / "s.yaml", 300, jobs=jobs)
        return [(each.summary, each.states, repr(each.transitions)) for each in played]

    monkeypatch.setattr(workers, "THREADS_FOR", 0)
    assert outcomes(2) == outcomes(1)


def test_every_field_of_a_result_survives_packing():
    setup = replace(load_setup(), outlined=True, searched=True)
    [result] = runner.run_all([load_scenario("overtake").cast([0])], setup)
    [back] = unpack(pack([result], setup.logic.chart), setup.logic.chart)
    for each in result, back:
        each.transitions = [vars(transition) for transition in each.transitions]
        each.encounters = each.encounters.tolist()
    assert result.transitions
    np.testing.assert_equal(vars(back), vars(result))


def test_workers_wait_for_a_slow_reader():
    cases, taken = scenario(duration=0.2).cast(range(256)), []
    endless = (taken.append(number) or cases for number in range(10**9))
    results = runner.run_all(endless, load_setup(), jobs=2)
    next(results)
    time.sleep(0.3)
    assert len(taken) <= 2 * workers.AHEAD + 1
    results.close()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    """A real scheduler, and a function that starts a worker in a folder with none of the user's files."""
    pytest.importorskip("distributed", reason="needs the cluster extra")
    far, started = tmp_path_factory.mktemp("far"), []
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"

    def launch(*arguments):
        command = [sys.executable, "-m", *map(str, arguments), *local]
        environment = os.environ | {"LOG": str(far / "log")}
        started.append(subprocess.Popen(command, cwd=far, env=environment, stderr=subprocess.DEVNULL))
        return started[-1]

    def worker():
        return launch("distributed.cli.dask_worker", address, "--nthreads", 1, "--no-nanny")

    try:
        launch("distributed.cli.dask_scheduler", "--port", 0, "--scheduler-file", file := far / "at.json")
        until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        yield address, worker, far / "log"
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_matches_one_core_though_a_worker_is_killed(scheduler, cli, fresh, tmp_path, monkeypatch):
    from distributed import Client

    address, worker, log = scheduler
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "TO_CONNECT", 2)
        empty = cli("test", "s.yaml", "--cluster", address)
    assert empty.returncode == 2 and "no workers" in empty.stderr

    pair = [worker(), worker()]
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
    (tmp_path / "s.yaml").write_text(SCENARIO.replace("expect: {", "expect: {rows: {min: 1}, "))
    with held(tmp_path, log, *GENTLE, "--cluster", address) as (process, hold):
        busy = psutil.Process(int(log.read_text().split()[-1])).ppid()
        next(each for each in pair if each.pid == busy).kill()
        hold.unlink()
        out, said = process.communicate()
    alone = fresh("-m", "passlane", *GENTLE)
    assert out == alone.stdout and "Traceback" not in said
    assert [each["rows"] for each in lines(alone)[:12]] == [2 * 31] * 12

    there, here = (
        [each.summary for each in passlane.run_many("overtake", 3, model="cautious", cluster=where)]
        for where in (address, None)
    )
    assert there == here


def test_an_unreachable_scheduler_is_bad_input(cli, monkeypatch):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    monkeypatch.setattr(cluster, "TO_CONNECT", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        done = cli("run", "s.yaml", "--cluster", f"127.0.0.1:{ours.getsockname()[1]}")
    assert done.returncode == 2 and "cannot reach a Dask scheduler" in done.stderr


@pytest.mark.parametrize("address", ["", "foo://127.0.0.1:1", "127.0.0.1:x"])
def test_a_malformed_address_is_bad_input(cli, address):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    done = cli("test", "s.yaml", "--cluster", address)
    assert done.returncode == 2 and "not a scheduler's address" in done.stderr


def test_without_dask_it_gives_the_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = cli("test", "s.yaml", "--cluster", "unused")
    assert done.returncode == 2 and 'pip install ".[cluster]"' in done.stderr


def test_what_a_metric_wrote_to_an_open_file_is_there_after_the_exit(fresh, tmp_path):
    (tmp_path / "logged.py").write_text(
        "import passlane\nlog = open('log.txt', 'w')\n"
        "@passlane.metric\ndef written(result):\n    return log.write('measured')\n"
    )
    (tmp_path / "short.yaml").write_text("road: {length: 500}\nego: {s: 20}\nexpect: {written: 8}\n")
    assert fresh("-m", "passlane", "test", "short.yaml", "--metrics", "logged").returncode == 0
    assert (tmp_path / "log.txt").read_text() == "measured"
