import importlib
import json
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import passlane

EXAMPLES = Path(__file__).parents[1] / "examples"
needs_learn = pytest.mark.skipif(
    not find_spec("stable_baselines3"), reason="needs the learn extra, which `make test-all` installs"
)


@pytest.fixture
def short(tmp_path):
    """Random actions end some of its episodes in a crash, and time ends the others."""
    path = tmp_path / "short.yaml"
    path.write_text(
        "duration: 2\nparameters: {at: {uniform: [20, 60]}}\nroad: {length: 500, lanes: 2}\n"
        "ego: {speed: 20}\nvehicles: [{kind: obstacle, s: $at}]"
    )
    return str(path)


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3.common.vec_env", None)
    monkeypatch.delitem(sys.modules, "passlane.sb3", raising=False)
    with pytest.raises(ImportError, match=r'pip install "\.\[learn\]"'):
        importlib.import_module("passlane.sb3")


@needs_learn
@pytest.mark.parametrize("actions", ["continuous", "discrete"])
def test_it_equals_the_librarys_own_wrapper_of_single_envs(short, actions):
    from stable_baselines3.common.vec_env import DummyVecEnv

    from passlane.sb3 import RoadVecEnv

    ours = RoadVecEnv(4, short, actions=actions)
    theirs = DummyVecEnv([lambda: gymnasium.make("passlane/Road-v0", scenario=short, actions=actions)] * 4)
    for each in ours, theirs, ours.action_space:
        each.seed(5)
    assert (ours.reset() == theirs.reset()).all()
    endings = set()
    for _ in range(100):
        chosen = np.array([ours.action_space.sample() for _ in range(4)])
        (*arrays, infos), (*wanted, wanted_infos) = ours.step(chosen), theirs.step(chosen)
        np.testing.assert_equal(arrays, wanted)
        for info, wanted_info in zip(infos, wanted_infos, strict=True):
            if summary := info.pop("summary", None):
                endings.add((summary["ended_by"], info["TimeLimit.truncated"]))
            np.testing.assert_equal({"TimeLimit.truncated": False} | info, wanted_info)
    assert endings >= {("collision", False), ("duration", True)}
    assert ours.reset_infos == theirs.reset_infos
    np.testing.assert_equal(
        ours.env_method("expert_action", indices=2), [theirs.env_method("expert_action")[2]]
    )


@needs_learn
def test_a_model_drives_a_test_as_it_drove_in_its_normalised_env(short):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    from passlane.sb3 import Policy, RoadVecEnv

    env = VecNormalize(RoadVecEnv(1, short))
    model = PPO("MlpPolicy", env, n_steps=64, learning_rate=0.01, seed=0, device="cpu").learn(64)
    env.training = False
    env.seed(3)
    seen, over = env.reset(), [False]
    while not over[0]:
        seen, _, over, infos = env.step(model.predict(seen, deterministic=True)[0])
    assert passlane.run(short, seed=3, policy=Policy(model, env)).summary == infos[0]["summary"]
    assert passlane.run(short, seed=3, policy=Policy(model)).summary != infos[0]["summary"]
    with pytest.raises(passlane.InputError, match=r"PPO\.load"):
        Policy("ppo.zip")


@needs_learn
def test_the_example_trains_a_model_and_a_baseline_notices_when_it_changes(cli, monkeypatch):
    def test(*flags):
        policy = f"{EXAMPLES / 'ppo_policy.py'}:policy"
        done = cli("test", "highway", "--seeds=2", "--policy", policy, "--actions=discrete", "--json", *flags)
        del sys.modules["ppo_policy"]
        return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]

    model = runpy.run_path(str(EXAMPLES / "train_ppo.py"))["train"](1)
    model.policy.action_net.bias.data[0] = 50  # always keep
    model.save("ppo.zip")
    assert "error" not in [episode["ended_by"] for episode in test("--update-baseline")]
    assert [episode["baseline"] for episode in test()] == [None, None]
    model.policy.action_net.bias.data[4] = 100  # always slower
    model.save("ppo.zip")
    assert [(bool(each["baseline"]), round(each["final_speed"])) for each in test()] == [(True, 0)] * 2
