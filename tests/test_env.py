"""The single environment."""

import copy
import gc
import hashlib
import pickle
import tracemalloc

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import TWO_WAY, scenario, scripted

import passlane
from passlane.scenarios.play.observation import NAMES

KINDS = ("continuous", "discrete")


def make(source="overtake", **options):
    return gymnasium.make("passlane/Road-v0", scenario=source, **options)


def follow_expert(env, steps=10**6):
    """Yield what each step returns."""
    for _ in range(steps):
        yield (step := env.step(env.unwrapped.expert_action()))
        if step[2] or step[3]:
            return


def digest(steps):
    exact = [[part.tobytes() if isinstance(part, np.ndarray) else part for part in step] for step in steps]
    return hashlib.sha256(repr(exact).encode()).hexdigest()


def episode(env, seed):
    return digest([env.reset(seed=seed), *follow_expert(env, 300)])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("actions", KINDS)
@pytest.mark.parametrize("render_mode", [None, "rgb_array", "human"])
def test_gymnasiums_checker_has_nothing_to_say(actions, render_mode, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("passlane.env.time.sleep", lambda seconds: None)
    with make("urban", actions=actions, render_mode=render_mode) as env:
        check_env(env.unwrapped, skip_render_check=render_mode is None)


@pytest.mark.parametrize("actions", KINDS)
def test_a_seed_repeats_in_a_reused_env_and_in_a_fresh_process(actions, fresh, request):
    env = make("urban", actions=actions)
    first, other, again = (episode(env, seed) for seed in (3, 4, 3))
    code = f"""
import sys; sys.path.insert(0, {str(request.path.parent)!r})
from test_env import episode, make
print(episode(make("urban", actions={actions!r}), 3))
"""
    assert first == again == fresh("-c", code).stdout.strip() != other


def test_unseeded_resets_differ_but_follow_from_the_last_seed():
    one, two = make("highway"), make("highway")
    runs = [[digest([env.reset(seed=seed)]) for seed in (1, None, None)] for env in (one, two)]
    assert runs[0] == runs[1] and len(set(runs[0])) == 3


@pytest.mark.parametrize("name", ["overtake", "highway", "rural", "urban"])
@pytest.mark.parametrize("seed", range(3))
def test_the_experts_continuous_actions_drive_exactly_as_run_does(name, seed):
    env = make(name)
    env.reset(seed=seed)
    actions = []
    while not actions or not any(env.step(actions[-1])[2:4]):
        actions.append(env.unwrapped.expert_action())
    ours, theirs = env.unwrapped.summary(), passlane.run(name, seed).summary
    for key in "duration", "distance", "final_speed", "min_clearance", "overtakes", "ended_by":
        assert ours[key] == theirs[key]
    replay = iter([*actions, (0, 0)])
    assert passlane.run(name, seed, lambda seen: next(replay)).summary["distance"] == theirs["distance"]


def test_the_experts_discrete_actions_complete_the_overtake_safely():
    env = make(actions="discrete")
    env.reset(seed=0)
    *_, (_, _, terminated, _, info) = follow_expert(env)
    assert not terminated and info["overtakes"] == 1 and info["collisions"] == 0


@pytest.mark.parametrize("step", [0.01, 0.03, 0.07, 0.1, 0.2])
def test_distance_is_speed_times_the_reported_time(step):
    env = make(scenario(step=step, duration=5))
    env.reset(seed=0)
    steps = 1
    while not (last := env.step([0, 0]))[3]:
        steps += 1
    assert last[4]["time"] == pytest.approx(steps * step) and 5 <= last[4]["time"] + 1e-9 < 5 + step
    assert last[4]["distance"] == pytest.approx(20 * last[4]["time"])


@pytest.mark.parametrize("step", [0, 0.009, 0.21])
def test_other_rates_are_refused(step):
    with pytest.raises(passlane.InputError, match=r"step: must be from 0\.01 to 0\.2 s"):
        scenario(step=step)


def test_positive_actions_mean_faster_and_left():
    for actions, faster, left in ("continuous", [0.5, 0], [0, 0.2]), ("discrete", 3, 1):
        env = make(scenario(road=TWO_WAY), actions=actions)
        for action, field, before in (faster, "speed", 20), (left, "lane_offset", 0):
            env.reset(seed=0)
            seen = [env.step(action)[0] for _ in range(10)][-1]
            assert getattr(passlane.Observation(seen), field) > before + 0.1


def test_a_collision_terminates_and_the_clock_truncates():
    for vehicles, flags in ([scripted("wall", 90)], (True, False)), ([], (False, True)):
        env = make(scenario(vehicles=vehicles, duration=5))
        env.reset(seed=0)
        while not any(ending := env.step([0, 0])[2:4]):
            pass
        assert ending == flags


@pytest.mark.parametrize(
    ("actions", "bad"),
    [("continuous", bad) for bad in ([np.nan, 0], [0, np.inf], [0], "left", None)]
    + [("discrete", bad) for bad in (5, -1, 0.5, [0, 0], None)],
)
def test_a_bad_action_is_refused_and_changes_nothing(actions, bad):
    env, twin = make(actions=actions), make(actions=actions)
    env.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(ValueError, match="an action is"):
        env.step(bad)
    assert digest(follow_expert(env, 5)) == digest(follow_expert(twin, 5))


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="sceanrio"):
        gymnasium.make("passlane/Road-v0", sceanrio="highway")
    with pytest.raises(TypeError, match="sceanrio"):
        gymnasium.make_vec("passlane/Road-v0", 2, sceanrio="highway")
    with pytest.raises(passlane.InputError, match="did you mean 'discrete'"):
        make(actions="discreet")


@pytest.mark.parametrize("variables", [{}, {"SDL_VIDEODRIVER": "dummy"}])
def test_frames_show_the_scene_with_no_display(variables, fresh, tmp_path):
    code = """
import gymnasium, numpy
env = gymnasium.make("passlane:passlane/Road-v0", scenario="highway", render_mode="rgb_array")
numpy.save("frames", [env.reset(seed=seed) and env.render() for seed in (0, 1)])
"""
    assert fresh("-c", code, **variables).stdout == ""
    one, two = np.load(tmp_path / "frames.npy")
    assert one.shape == (150, 600, 3) and one.dtype == np.uint8
    assert len(np.unique(one.reshape(-1, 3), axis=0)) > 20 and (one != two).any()


@pytest.mark.parametrize("actions", KINDS)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_overtake_after_rendering_continues_identically(actions, clone):
    env = make(actions=actions, render_mode="rgb_array")
    env.reset(seed=0)
    next(step for step in follow_expert(env) if passlane.Observation(step[0]).in_oncoming_lane)
    frame = env.render()
    twin = clone(env)
    assert np.array_equal(twin.render(), frame)
    assert digest(follow_expert(env)) == digest(follow_expert(twin))
    assert twin.unwrapped.summary()["overtakes"] == 1
    assert digest([env.reset()]) == digest([twin.reset()])


def test_every_feature_stays_inside_its_space_and_carries_information():
    seen = []
    wide = scenario(road=TWO_WAY | {"lane_width": 4})
    for source in "highway", "rural", "urban", wide:
        env = gymnasium.make_vec("passlane/Road-v0", 16, scenario=source)
        env.reset(seed=0)
        env.action_space.seed(0)
        for step in range(1200):
            seen.append(env.step(env.expert_action() if step < 900 else env.action_space.sample())[0])
    seen = np.concatenate(seen)
    assert np.abs(seen).max() < 0.995
    assert [name for name, values in zip(NAMES, seen.T, strict=True) if np.ptp(values) < 0.02] == []


def test_an_observation_decodes_to_what_the_file_says():
    vehicles = [scripted("lead", 100, 15), scripted("van", 400, 22, oncoming=True)]
    road = TWO_WAY | {"no_passing": [[200, 300]]}
    stored, _ = make(scenario(road=road, vehicles=vehicles, pedestrians=[{"s": 150, "d": -5}])).reset()
    seen = passlane.Observation(stored)
    assert (seen.speed, seen.speed_limit, seen.no_passing_gap) == pytest.approx((20, 25, 150), abs=0.01)
    assert (seen.ahead.gap, seen.ahead.speed) == pytest.approx((45.5, 15), abs=0.01)
    assert (seen.oncoming.gap, seen.oncoming.speed) == pytest.approx((345.5, -22), abs=0.01)
    assert seen.pedestrian.offset == pytest.approx(-3.25, abs=0.01)
    assert not seen.behind.present and seen.behind.gap == seen.stop_line_gap == np.inf
    assert passlane.Observation([stored, stored]).ahead.gap.tolist() == [seen.ahead.gap] * 2


def test_returned_arrays_never_change():
    env = make("highway", render_mode="rgb_array")
    kept = [env.reset(seed=0), env.step([1, 0]), [env.render(), env.unwrapped.expert_action()]]
    before = digest(kept)
    episode(env, 1), env.render()
    assert digest(kept) == before


def test_interleaved_envs_equal_their_solo_runs():
    names = "urban", "highway", "urban"
    envs = [make(name) for name in names]
    starts = [env.reset(seed=seed) for seed, env in enumerate(envs)]
    together = zip(*zip(*(follow_expert(env, 300) for env in envs), strict=True), strict=True)
    for seed, steps in enumerate(together):
        assert digest([starts[seed], *steps]) == episode(make(names[seed]), seed)


def test_memory_is_flat_over_many_envs():
    def held_after(count):
        for seed in range(count):
            with make("urban") as env:
                env.reset(seed=seed), list(follow_expert(env, 3))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after(3)
    tracemalloc.start()
    growth = -held_after(10) + held_after(100)
    tracemalloc.stop()
    assert growth < 100_000  # bytes
