"""Train PPO on the built-in highway, and save it as ppo.zip: python examples/train_ppo.py [STEPS]

ppo_policy.py, beside this file, then puts it through `passlane test`.
"""

import sys

from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from passlane.sb3 import RoadVecEnv

STEPS = 1_000_000
DISCOUNT = 0.98  # looks about 5 s ahead
SEED = 1_000_000  # world i starts on this seed + i, far from those that the tests count up from 0


def train(steps: int) -> PPO:
    worlds = VecMonitor(RoadVecEnv(64, "highway", actions="discrete"))
    model = PPO(
        "MlpPolicy",
        VecNormalize(worlds, norm_obs=False, gamma=DISCOUNT),  # observations come scaled already
        n_steps=64,
        batch_size=512,
        n_epochs=4,
        learning_rate=1e-3,
        gamma=DISCOUNT,
        ent_coef=0.005,
        seed=SEED,
        device="cpu",
        verbose=1,
    )
    return model.learn(steps, log_interval=40)


if __name__ == "__main__":
    train(int(sys.argv[1]) if len(sys.argv) > 1 else STEPS).save("ppo.zip")
