"""The native vector environment."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from support import scenario

import passlane

# Short episodes whose length, lanes and traffic all depend on the seed.
VARIED = scenario(
    duration="$time",
    parameters={"time": {"uniform": [1, 4]}, "lanes": {"values": [1, 3]}, "cars": {"uniform": [0, 12]}},
    road={"length": 3000, "lanes": "$lanes"},
    ego={"s": 1000, "speed": 20},
    traffic={"count": "$cars", "spacing": 40},
)


def make(worlds, mode="vector_entry_point", source=VARIED, **options):
    return gymnasium.make_vec("passlane/Road-v0", worlds, mode, scenario=source, **options)


@pytest.mark.parametrize("actions", ["continuous", "discrete"])
@pytest.mark.parametrize("limit", [{}, {"max_episode_steps": 15}])
def test_it_equals_sync_vector_env_across_episode_ends(actions, limit):
    native, sync = (make(5, mode, actions=actions, **limit) for mode in ("vector_entry_point", "sync"))
    assert data_equivalence(native.reset(seed=7), sync.reset(seed=7), exact=True)
    native.action_space.seed(0)
    ends = 0
    for _ in range(200):
        action = native.action_space.sample()
        ours = native.step(action)
        assert data_equivalence(ours, sync.step(action), exact=True)
        ends += (ours[2] | ours[3]).sum()
    assert ends > 20


def test_a_masked_reset_restarts_only_those_worlds():
    env, twin, mask = make(3), make(3), np.array([False, True, False])
    start, _ = env.reset(seed=0)
    twin.reset(seed=0)
    push = np.tile([1.0, 0.0], (3, 1))
    moved = env.step(push)[0]
    seen, _ = env.reset(seed=0, options={"reset_mask": mask})
    assert np.array_equal(seen, np.where(mask[:, None], start, moved))
    twin.step(push)
    assert np.array_equal(env.step(push)[0][~mask], twin.step(push)[0][~mask])


@pytest.mark.parametrize("source", ["urban", VARIED])
def test_an_episode_depends_on_neither_batch_size_nor_position(source):
    def seen_by_seed_5(seeds):
        env = make(len(seeds), source=source)
        env.reset(seed=seeds)
        return [env.step(env.expert_action())[0][seeds.index(5)] for _ in range(200)]

    alone = seen_by_seed_5([5])
    assert np.array_equal(alone, seen_by_seed_5([5, 1, 2]))
    assert np.array_equal(alone, seen_by_seed_5(list(range(12, 0, -1))))


def test_returned_arrays_never_change():
    env = make(4)
    kept = env.reset(seed=0), env.step(env.expert_action()), env.expert_action()
    before = copy.deepcopy(kept)
    for _ in range(60):
        env.step(env.expert_action())
    env.reset(seed=9)
    assert data_equivalence(kept, before, exact=True)


def test_misuse_is_refused():
    with pytest.raises(gymnasium.error.ResetNeeded):
        make(2).step(np.zeros((2, 2)))
    with pytest.raises(passlane.InputError, match="expected 2 seeds"):
        make(2).reset(seed=[1])
    with pytest.raises(passlane.InputError, match="num_envs"):
        make(10**9)
