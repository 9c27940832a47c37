"""The model that train_ppo.py saved, as a policy:

passlane test highway --seeds 100 --policy examples/ppo_policy.py:policy --actions discrete
"""

from stable_baselines3 import PPO

from passlane.sb3 import Policy

# PPO.load unpickles, which can run code: load only files that you trust.
policy = Policy(PPO.load("ppo.zip", device="cpu"))
