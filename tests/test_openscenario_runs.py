"""The ego in an OpenSCENARIO file, the verdicts on its collisions, and the ways to play such a file."""

import copy
import os
import pickle
import runpy
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from markup import (
    CROSSROADS,
    EXAMPLES,
    STRAIGHT,
    act,
    activate,
    assign_route,
    at,
    body,
    by_value,
    change_lane,
    declare,
    entity,
    event,
    follow,
    lane,
    play,
    polyline,
    pose,
    private,
    saved,
    speed,
    speeds,
    start,
    story,
    tag,
    teleport,
    trigger,
    world,
)
from pytest import approx

import passlane
from passlane.scenarios.judge.suite import load_suite
from passlane.simulator.errors import InputError

pytestmark = pytest.mark.usefixtures("cli")  # for its folder

VARIATION = EXAMPLES / "cut_in_variation.xosc"
CONTROLLED = body() + tag("ObjectController/Controller", name="driver")


def brake(observation):
    return -1.0, 0.0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (entity("hero"), entity("EGO")),
        (entity("ego_2"), entity("VUT")),
        (entity("A", CONTROLLED), entity("ego_vehicle")),
        (entity("A"), entity("B", CONTROLLED)),
        (entity("A", body("Pedestrian")), entity("B")),
    ],
    ids=lambda each: each.split('"')[1],
)
def test_the_second_is_the_ego(first, second):
    other, ego = (each.split('"')[1] for each in (first, second))
    result = play(
        start(other, lane(-1, 50), 5) + start(ego, lane(-2, 50), 5), entities=first + second, policy=brake
    )
    assert speeds(result, 5, name=ego) + speeds(result, 5, name=other) == [0, 5]
    assert any(f"{other}'s controller is not run" in note for note in result.summary.get("notes", [])) == (
        "driver" in first
    )


def test_the_policy_drives_between_activation_and_deactivation():
    events = event(2, activate()), event(3, activate(False)), event(4, change_lane(-1, "linear", "time", 1))
    result = play(start("Ego", lane(-2, 10), 20), act("Ego", *events), policy=brake, until=6)
    before, after, later = speeds(result, 2, 3, 6, name="Ego")
    assert (before, later) == approx((20, after))
    assert 12 <= after < 16
    assert pose(result, "Ego")[1:] == approx((-1.75, 0), abs=1e-3)


@pytest.mark.parametrize(
    ("init", "events", "wanted"),
    [
        (speed(17), [], 17),
        (speed(45), [], 45),
        (speed(12, "linear", "time", 60), [], 12),
        (speed(17), [event(1, speed(9))], 9),
        (speed(17), [event(1, change_lane(-1))], 17),
        ("", [], 50 / 3.6),
        (speed(-2), [], -2),
    ],
    ids=lambda each: "",
)
def test_the_speed_that_the_ego_wants(init, events, wanted):
    acts = [act("Ego", *events)] if events else []
    result = play(private("Ego", teleport(lane(-2, 100)), init), *acts, policy="default", until=25)
    assert (*speeds(result, 25, name="Ego"), pose(result, "Ego")[1]) == approx((wanted, -5.25), abs=0.1)


def test_a_route_given_later_is_still_the_egos():
    orders = act("Ego", event(1, assign_route(lane(-1, 100, road="west"), lane(1, 50, road="north"))))
    result = play(
        start("Ego", lane(-1, 100, road="west"), 8), orders, road=CROSSROADS, policy="default", until=15
    )
    assert pose(result, "Ego")[::2] == approx((1.75, np.pi / 2), abs=0.05)


def test_a_policy_is_not_teleported_off_its_route():
    def teleported(road, policy):
        jump = act("Ego", event(1, teleport(lane(-1, 40, road=road))))
        init = start("Ego", lane(-1, 60, road="west"), 8)
        return play(init, jump, road=CROSSROADS, policy=policy, until=3)

    assert pose(teleported("west", "default"), "Ego")[1:] == approx((-1.75, 0), abs=0.05)
    assert abs(pose(teleported("north", "passive"), "Ego")[2]) == approx(np.pi / 2)
    with pytest.raises(InputError, match=r"line \d+: .*off its route"):
        teleported("north", "default")


def test_the_last_of_many_teleports_is_checked_too():
    roads = ["west"] * 500 + ["north"]
    jumps = (event(1, teleport(lane(-1, 40, road=road)), name=f"jump {n}") for n, road in enumerate(roads))
    init = start("Ego", lane(-1, 60, road="west"), 8)
    with pytest.raises(InputError, match="off its route"):
        play(init, act("Ego", *jumps), road=CROSSROADS, policy="default", until=3)


def test_steering_off_all_lanes_ends_the_run():
    result = play(start("Ego", lane(-2, 10), 10), policy=lambda seen: (0.0, -0.3))
    assert result.summary["ended_by"] == "off_road"


def test_deleting_the_ego_takes_it_from_the_policy():
    delete = tag("GlobalAction/EntityAction", tag("DeleteEntityAction"), entityRef="Ego")
    result = play(
        start("Ego", lane(-2, 10), 10) + start("A", lane(-2, 100), 10),
        act("", event(2, delete)),
        policy="default",
    )
    assert (pose(result, "Ego")[0], pose(result)[0], result.summary["distance"]) == approx(
        (30, 150, 20), abs=1
    )


def test_a_scenario_needs_no_roads():
    init = start("Ego", world(0, 0, h=np.pi / 2), 10) + start("A", world(0, 80, h=np.pi / 2))
    init += start("B", world(20, 0), 1, follow(polyline((20, 0), (20, 100))))
    result = play(init, road=None, policy="default", until=20)
    assert 65 < pose(result, "Ego")[1] < 76
    assert pose(result, "B")[:2] == approx((20, 20))


@pytest.mark.parametrize(
    ("gap", "careful", "ideal"), [(23, False, False), (27, False, True), (53, False, True), (58, True, True)]
)
def test_the_reference_drivers_before_a_standing_car(gap, careful, ideal):
    """From 20 m/s ideal braking takes 25 m. The careful driver takes 23 + 11.5 + 20.7 m."""
    result = play(start("Ego", lane(-2, 10), 20) + start("A", lane(-2, 14 + gap)))
    assert result.summary["avoided_by"] == {
        "cut_in_rule": None,
        "careful_driver": careful,
        "ideal_braking": ideal,
    }


@pytest.mark.parametrize(("gap", "time", "required"), [(11, 4, False), (13, 4, True), (30, 1.5, False)])
def test_the_cut_in_rule(gap, time, required):
    """Closing at 10 m/s needs 11.8 m. The corner is 0.3 m in after about a quarter of the lane change."""
    intrusion = (1.05 - 3 * 3.5 / time / 10) / 3.5 * time
    init = start("Ego", lane(-2, 10), 20) + start("A", lane(-1, 14 + gap + 10 * (1 + intrusion)), 10)
    result = play(init, act("A", event(1, change_lane(-2, "linear", "time", time))), until=8)
    assert result.summary["avoided_by"]["cut_in_rule"] is required


def test_being_hit_from_behind_fails_nobody():
    summary = play(start("Ego", lane(-2, 50), 5) + start("A", lane(-2, 10), 20), policy="default").summary
    assert (summary["collisions"], summary["failures"]) == (1, [])


@pytest.mark.parametrize("sensors", ["ideal", "realistic"])
def test_an_episode_is_the_same_alone_and_in_a_batch(sensors):
    for together in list(passlane.run_many(VARIATION, 12, sensors=sensors))[::3]:
        assert passlane.run(VARIATION, together.summary["seed"], sensors=sensors).summary == together.summary


def test_files_of_every_kind_share_a_batch_and_two_jobs(cli):
    def runs(*arguments):
        return sorted(cli("test", *arguments, "--json").stdout.splitlines())

    files = (
        EXAMPLES / "crossroads.yaml",
        VARIATION,
        saved(story(start("Ego", lane(-1, 90, road="west"), 9), road=CROSSROADS)),
    )
    assert len(together := runs(*files, "--jobs", 2)) == 35
    assert together == sorted(line for file in files for line in runs(file))


def test_the_table_counts_collisions_by_parameter(cli):
    done = cli("test", VARIATION, "--policy", "passive")
    rows = {line.split()[0]: line.split()[1:4] for line in done.stdout.splitlines() if line.strip()}
    assert done.returncode == 1
    assert rows["Slower=2"] == ["12", "8", "7.2"]  # at 2 m/s, 12 s do not close 40 m
    assert "left out 3 combinations" in done.stdout


def test_what_search_finds_fails_again_from_wherever_it_is_moved(cli):
    shutil.copytree(EXAMPLES, "project")
    assert (
        cli(
            "search", "project/cut_in_variation.xosc", "--policy", "passive", "--out", "project/found"
        ).returncode
        == 1
    )
    Path("project").rename("moved")
    found = list(Path("moved/found").glob("*.yaml"))
    assert found
    for file in found:
        assert passlane.run(file, seed=7, policy="passive").summary["collisions"] == 1


def test_search_finds_a_narrow_failure_among_continuous_values(cli):
    """Only a car placed within 2 m of the ego's line is hit."""
    file = saved(story(start("Ego", lane(-2, 10), 10) + start("A", world(50, "$y")), head=declare(y=0)))
    assert (
        cli(
            "search", file, "--set", "y={uniform: [-60, 60]}", "--policy", "passive", "--out", "found"
        ).returncode
        == 1
    )
    assert (
        abs(
            passlane.run(next(Path("found").glob("*.yaml")), policy="passive").summary["parameters"]["y"]
            + 5.25
        )
        < 2
    )


def test_a_frozen_draw_plays_the_same(cli):
    assert cli("run", VARIATION, "--seed", 5, "--headless", "--freeze", "frozen.yaml").returncode == 0
    assert passlane.run("frozen.yaml").summary["distance"] == passlane.run(VARIATION, 5).summary["distance"]


def test_the_stored_forms_of_yaml_still_play():
    story, mapped = (
        passlane.run(Path(__file__).parent / "samples" / f"{name}-v1.yaml")
        for name in ("openscenario", "opendrive")
    )
    assert (story.summary["duration"], story.trace["speed"][0]) == (5, 25)
    assert mapped.trace["y"][-1] > 150


def test_a_snapshot_continues_identically():
    def rest(env):
        return np.array([env.step(env.unwrapped.expert_action())[0] for _ in range(30)])

    env = gymnasium.make("passlane/Road-v0", scenario=str(EXAMPLES / "cut_in.xosc"))
    env.reset(seed=1)
    rest(env)
    copied, pickled = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    assert np.array_equal(expected := rest(env), rest(copied))
    assert np.array_equal(expected, rest(pickled))


def test_the_vector_environment_equals_single_ones_through_resets():
    options = {"num_envs": 3, "scenario": str(VARIATION)}
    ours, theirs = (
        gymnasium.make_vec("passlane/Road-v0", vectorization_mode=mode, **options)
        for mode in ("vector_entry_point", "sync")
    )
    assert np.array_equal(ours.reset(seed=3)[0], theirs.reset(seed=3)[0])
    ends = 0
    for _ in range(260):
        actions = ours.expert_action()
        one, other = ours.step(actions)[:4], theirs.step(actions)[:4]
        assert all(np.allclose(a, b) for a, b in zip(one, other, strict=True))
        ends += (one[2] | one[3]).sum()
    assert ends >= 3


def test_a_file_in_the_style_of_carlas_scenario_runner():
    """Version 1.0, a $ in declarations, a town's name for a road, y mirrored, and criteria as conditions."""
    shutil.copy(STRAIGHT, "Town.xodr")
    controls = (tag(name, value=0, active=False) for name in ("Throttle", "Brake", "SteeringWheel"))
    controller = tag(
        "AssignControllerAction/Controller",
        tag("Properties/Property", name="module", value="external_control"),
        name="agent",
    )
    weather = tag(
        "Weather",
        tag("Sun", intensity=0.85, azimuth=0, elevation=1.3),
        tag("Fog", visualRange=1e5),
        cloudState="free",
    )
    init = tag("GlobalAction/EnvironmentAction/Environment", weather, name="fine") + private(
        "adversary", teleport(world(50, 1.75, z=0.3, h=0))
    )
    init += private(
        "hero",
        teleport(world(10, 5.25, h=0)),
        tag("PrivateAction/ControllerAction", controller, tag("OverrideControllerValueAction", *controls)),
    )
    criterion = by_value("Parameter", "rising", parameterRef="", value="", rule="lessThan")
    text = story(
        init,
        act(
            "adversary",
            event(
                at(1, "greaterThan", edge="rising"),
                speed("$pace", "step", "distance", 20),
                priority="overwrite",
            ),
        ),
        entities=entity("adversary")
        + entity("hero", body("Vehicle", tag("ParameterDeclarations"), tag("Properties"))),
        until=criterion,
        road="Town",
        head=declare(**{"$pace": 2}) + tag("CatalogLocations"),
        minor=0,
        description="CARLA:Follow",
    )
    result = passlane.run(saved(text))
    assert pose(result, "adversary") == approx((50 + 2 * 28.95, -1.75, 0), abs=1e-3)
    assert (pose(result, "hero")[1], *speeds(result, 30, name="hero")) == approx((-5.25, 50 / 3.6), abs=0.1)
    assert "criteria" in result.summary["notes"][0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_generated_file_with_empty_parts_in_any_encoding(encoding):
    idle = tag(
        "Act",
        tag("ManeuverGroup", tag("Actors", selectTriggeringEntities=False), name="none"),
        trigger("Start", at(0, "greaterThan", edge="rising")),
        trigger("Stop"),
        name="idle",
    )
    text = story(
        start("A", lane(-1, 10, tag("Orientation"), offset=0.0), 4),
        idle,
        head=tag("ParameterDeclarations") + tag("VariableDeclarations"),
    )
    schema = '<OpenSCENARIO xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="a">'
    Path("Made.XOSC").write_text(text.replace("<OpenSCENARIO>", schema), encoding, newline="\r\n")
    assert pose(passlane.run("Made.XOSC")) == approx((30, -1.75, 0))


@pytest.fixture
def data():
    if not (Path(os.environ.get("PASSLANE_DATA", "no data")) / "osc_alks").is_dir():
        pytest.skip("PASSLANE_DATA does not hold the OpenSCENARIO suites")
    return Path(os.environ["PASSLANE_DATA"])


@pytest.mark.parametrize(
    ("suite", "runs", "matches"), [("osc_alks", 44, 44), ("osc_ncap", 109, 104), ("osc_esmini", 34, 29)]
)
def test_passive_runs_match_esminis(data, suite, runs, matches):
    esmini = runpy.run_path(str(EXAMPLES.parents[1] / "benchmarks" / "esmini.py"))
    found = [esmini["compare"](data / suite, run) for run in esmini["runs"](data / suite)]
    assert len(found) == runs
    assert len(missed := [each for each in found if not esmini["matches"](each)]) <= runs - matches, missed


@pytest.mark.parametrize(
    ("suite", "files", "count"),
    [("osc_alks", "*variation*.xosc", 93_935), ("osc_ncap", "Variations/**/*.xosc", 1183)],
)
def test_the_suites_expand_to_their_known_sizes(data, suite, files, count):
    members = load_suite(sorted((data / suite).rglob(files))).members
    assert sum(len(cases) for member in members for cases in member.cases(0, 1)) == count
