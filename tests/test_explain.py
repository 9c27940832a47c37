import json
import re
from dataclasses import replace

import numpy as np
import pytest
import yaml

import passlane
from passlane.decision.chart import DEFAULT_CHART
from passlane.decision.guards import GUARDS
from passlane.decision.model import load_model
from passlane.decision.wording import GUARD_WORDS
from passlane.scenarios.judge.plots import episode_figure, save_figure

TRUCK = {"name": "truck", "kind": "truck", "lane": 1, "s": 90, "speed": 14, "driver": "scripted"}
VAN = {"name": "van", "oncoming": True, "lane": 1, "s": 380, "speed": 20, "driver": "scripted"}


@pytest.fixture
def scenario(tmp_path):
    def write(*vehicles, road=(), **rest):
        road = {"length": 3000, "lanes": 1, "oncoming_lanes": 1, "speed_limit": 25, **dict(road)}
        ego = {"lane": 1, "s": 50, "speed": 15}
        content = {"duration": 20, "road": road, "ego": ego, "vehicles": list(vehicles), **rest}
        (tmp_path / "case.yaml").write_text(json.dumps(content))
        return tmp_path / "case.yaml"

    return write


@pytest.fixture
def ask(cli):
    def at(time, *arguments):
        done = cli("explain", *arguments, "--at", time, "--json")
        [moment] = json.loads(done.stdout, parse_constant=pytest.fail)["explanation"]["at"]
        return moment, {each["guard"]: each for each in moment["guards"]}

    return at


def model_with(path, **changes):
    model = load_model()
    replace(model, network=replace(model.network, **changes)).save(path)
    return path


def rewired(path, change):
    chart = yaml.safe_load(DEFAULT_CHART.read_text())
    change(chart)
    path.write_text(json.dumps(chart))
    return path


def test_every_guard_has_plain_words():
    assert {guard.name for guard in GUARDS if not guard.facts} == set(GUARD_WORDS)


def test_it_prints_every_transition_with_its_numbers_and_the_verdict(cli, scenario):
    path = scenario(TRUCK)
    done, result = cli("explain", path), passlane.run(path)
    assert done.returncode == 0 and "passed" in done.stdout
    assert re.findall(r"-> (\S+):", done.stdout) == result.states[1:]
    assert "overtake.pull_out" in result.states and re.search(r"sight 800.0 m, needs \d", done.stdout)


def test_json_is_the_summary_and_its_explanation(cli, scenario):
    path = scenario(TRUCK, VAN)
    printed = json.loads(cli("explain", path, "--json", "--at", 1, "--save", "saved.npz").stdout)
    explanation = printed.pop("explanation")
    assert printed == passlane.run(path).summary
    [holdup] = [each for each in explanation["holdups"] if each["guard"] == "oncoming_clear"]
    pull_out = next(each for each in explanation["transitions"] if each["destination"] == "overtake.pull_out")
    # The two close at 34 to 40 m/s from 330 m apart.
    assert 7.5 < holdup["spans"][-1][1] <= pull_out["time"] < 12


@pytest.mark.parametrize(
    ("vehicles", "road", "guard", "words", "has"),
    [
        ((), {}, "leader_near", "no vehicle ahead", None),
        (({**TRUCK, "s": 650},), {}, "leader_near", "too far", 600 - 8.25),
        ((TRUCK,), {"oncoming_lanes": 0}, "passing_lane_exists", "no lane", 0),
        ((TRUCK,), {"no_passing": [[0, 3000]]}, "markings_allow", "solid line", 0),
        ((TRUCK,), {"sight_distance": 150}, "sight_clear", "cannot see", 150),
        ((TRUCK,), {"speed_limit": 14.5}, "worth_passing", "too little speed", 0.5),
        ((TRUCK, VAN), {}, "oncoming_clear", "oncoming", ...),
    ],
)
def test_it_names_what_stands_against_a_pass(ask, scenario, vehicles, road, guard, words, has):
    moment, guards = ask(0, scenario(*vehicles, road=road, duration=1))
    assert moment["overtaking"] is False and words in guards[guard]["meaning"]
    assert has is ... or guards[guard]["has"] == pytest.approx(has)
    if guard in ("leader_near", "passing_lane_exists"):
        assert list(guards) == [guard]


def test_an_unwilling_driver_comes_with_the_change_that_would_persuade_it(ask, cli, scenario, tmp_path):
    model = load_model()
    network, column = model.network, list(model.features).index("following_time")
    slopes = np.eye(network.feature_count)[column]
    bias = (network.mean[column] - 5) / network.scale[column]  # it wants to pass after following for 5 s
    path = model_with(tmp_path / "patient.npz", weights=0 * network.weights, slopes=slopes, bias=bias)
    moment, guards = ask(2, scenario(TRUCK), "--model", path)
    assert guards["driver_wants"]["has"] < guards["driver_wants"]["needs"]
    [feature] = [each for each in moment["features"] if each["wants_at"] is not None]
    assert (feature["name"], feature["value"]) == ("following_time", pytest.approx(2))
    assert feature["wants_at"] == pytest.approx(5, abs=0.2)
    assert "if following_time were 5." in cli("explain", "case.yaml", "--model", path, "--at", 2).stdout


def test_an_unfamiliar_situation_comes_with_the_feature_that_is_new(ask, scenario, tmp_path):
    model = load_model()
    low, high = np.full((2, 1, len(model.features)), [[[-1000.0]], [[1000.0]]])
    high[0, list(model.features).index("leader_length")] = 5
    path = model_with(tmp_path / "cars.npz", region_low=low, region_high=high, margin=np.ones(low.size))
    moment, guards = ask(2, scenario(TRUCK), "--model", path)
    assert not guards["model_is_familiar"]["holds"]
    strange = {each["name"]: each["trained_on"] for each in moment["features"] if each["trained_on"]}
    assert strange == {"leader_length": [-1000, 5]}


def test_it_says_when_it_is_overtaking(ask, scenario):
    trace = passlane.run(path := scenario(TRUCK)).trace
    moment, guards = ask(trace["time"][(trace["name"] == "ego") & (trace["y"] > 0)][0], path)
    assert moment["overtaking"] and moment["answer"].startswith("It is overtaking") and not guards


def test_it_says_when_it_is_fleeing(ask):
    moment, guards = ask(6, "too-late-to-drop-back")
    assert moment["answer"].startswith("It is fleeing") and not guards


def test_yielding_is_blamed_on_the_person(ask, scenario):
    people = [{"name": "child", "s": 130, "d": -1.75}]
    moment, guards = ask(4, scenario(pedestrians=people))
    assert moment["state"] == "yield" and 0 < guards["person_ahead"]["has"] < 80


def test_the_last_tick_is_answered_and_later_times_are_refused(ask, cli, scenario, tmp_path):
    path = scenario({**TRUCK, "s": 400}, duration=3)
    trace = passlane.run(path).trace
    moment, _ = ask(3, path)
    assert moment["leader"]["gap"] == pytest.approx(trace["x"][-1] - trace["x"][-2] - 8.25)
    for time, words in (3.1, "from 0 to 3 s"), (-1, "from 0"), ("nan", "from 0"), (1e300, "from 0 to 3 s"):
        done = cli("explain", path, "--at", time, "--save", "saved.npz")
        assert done.returncode == 2 and words in done.stderr
    assert not (tmp_path / "saved.npz").exists()


def test_a_policy_gets_its_collision_and_no_invented_reasons(cli, scenario):
    path = scenario({**TRUCK, "speed": 10}, VAN)
    done = cli("explain", path, "--policy", "passive", "--at", 2)
    assert done.returncode == 1 and "->" not in done.stdout
    assert "collision with truck at 6.3" in done.stdout  # 31.75 m at 5 m/s
    assert re.search(r"21.[78] m behind truck", done.stdout) and "reasons are unknown" in done.stdout
    assert "oncoming traffic leaves too little time" in done.stdout


def test_a_policy_that_raises_at_once_is_still_explained(cli, scenario, tmp_path):
    (tmp_path / "broken_policy.py").write_text("def drive(seen): print('noise'); raise KeyError('oops')")
    arguments = "--policy", "broken_policy:drive", "--at", 0, "--plot", "p.png", "--save", "e.npz", "--json"
    done = cli("explain", scenario(TRUCK), *arguments)
    assert done.returncode == 1 and "oops" in json.loads(done.stdout)["failures"][0]


def test_a_rewired_chart_is_explained_by_its_own_states(ask, scenario, tmp_path):
    def never(chart):
        chart["transitions"] = [rule for rule in chart["transitions"] if rule["dest"] != "overtake.pull_out"]

    def renamed(chart):
        chart["states"] = ["cruise", {"name": "dash", "acts_as": "overtake.pull_out"}]
        chart["transitions"] = [{"source": "cruise", "dest": "dash", "conditions": ["oncoming_clear"]}]

    moment, _ = ask(2, scenario(TRUCK), "--chart", rewired(tmp_path / "never.yaml", never))
    assert "no way from" in moment["guards"][0]["meaning"]
    _, guards = ask(2, scenario(TRUCK, VAN), "--chart", rewired(tmp_path / "renamed.yaml", renamed))
    assert list(guards) == ["oncoming_clear"]


def test_a_python_guard_that_says_no_is_named(ask, scenario, tmp_path):
    def guarded(chart):
        next(rule for rule in chart["transitions"] if rule["dest"] == "overtake.pull_out")["conditions"] = (
            "daylight"
        )

    rewired(tmp_path / "guarded.yaml", guarded)
    (tmp_path / "night_chart.py").write_text(
        "from passlane.decision.chart import load_chart\n"
        "chart = load_chart('guarded.yaml', {'daylight': lambda situation: False})"
    )
    moment, guards = ask(4, scenario(TRUCK, duration=5), "--chart", "night_chart:chart")
    assert moment["state"] == "overtake.prepare" and list(guards) == ["daylight"]


def test_the_plot_shows_the_speeds_and_the_gap_with_names_as_text(scenario, tmp_path):
    path = scenario({**TRUCK, "name": r"$\oops$ 卡车"}, name=r"$\frac{$", duration=10)
    figure = episode_figure(passlane.run(path, policy="passive"))
    speed, gap, offset = figure.axes
    assert [np.nanmax(line.get_ydata()) for line in speed.lines] == pytest.approx([54, 50.4], abs=0.1)
    assert gap.lines[0].get_ydata()[[0, -2]] == pytest.approx([31.75, 21.75], abs=0.05)
    assert offset.lines[0].get_ydata() == pytest.approx(-1.75, abs=0.01)
    save_figure(figure, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("command", ["explain", "run"])
def test_saving_never_overwrites_the_scenario(cli, scenario, command):
    text = (path := scenario(TRUCK)).read_text()
    assert cli(command, path, "--save", "case.yaml", "--json").returncode == 2
    assert path.read_text() == text
