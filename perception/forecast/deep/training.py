"""The one loop that trains every network."""

import time
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path

import numpy as np

from passlane.perception.forecast.deep.examples import BATCH, Scenes, batches
from passlane.perception.forecast.deep.networks import NETWORKS, Network, torch
from passlane.perception.forecast.deep.view import gather, in_metres, look, to_pairs, to_points
from passlane.perception.forecast.deep.weights import Card, check_name, write_weights
from passlane.perception.forecast.windows import SEEN, displacement_errors
from passlane.simulator.errors import InputError

STEPS = {"social-lstm": 800, "social-gan": 400, "graph": 2000, "best": 6000}
CHECKS = (0.6, 0.8, 1.0)  # shares of the way at which the weights are validated
MOST_VALIDATED = 5000  # windows of one recording


def train_deep(
    name: str,
    train_windows: Scenes | Sequence[Scenes],
    validation_windows: Scenes | Sequence[Scenes],
    out: str | Path,
    steps: int | None = None,
    seed: int = 0,
    data: str = "",
    on_step: Callable[[int, int], None] | None = None,
) -> Card:
    """Train a network, write the weights that validate best (or the last) to `out`, and return their card.

    Windows are scenes of [people, 20, 2], or a list of those for each recording, which balances the
    recordings. `data` credits them on the card. `on_step` hears the steps done and the steps in all.
    """
    check_name(name)
    steps = STEPS[name] if steps is None else steps
    training, validation = _recordings(train_windows), _recordings(validation_windows)
    if steps < 1:
        raise InputError(f"steps must be at least 1, not {steps}")
    if not training:
        raise InputError("there is nothing to train on: nobody is tracked for 20 steps in a row")
    started = time.process_time()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = NETWORKS[name]()
        optimisers = network.optimisers()
        checks, candidates = {round(share * steps) for share in CHECKS}, []
        for step, batch in zip(range(1, steps + 1), batches(training, seed), strict=False):
            network.loss(batch, step / steps).backward()
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = network.rate * min(
                    step / 100, 1, 1.3 * (1 - (step - 1) / steps)
                )
                optimiser.step()
                optimiser.zero_grad()
            if step in checks:
                candidates.append((_validate(network, validation), step, deepcopy(network.state_dict())))
            if on_step:
                on_step(step, steps)
    errors, kept, state = min(reversed(candidates), key=lambda candidate: sum(candidate[0].values()))
    if not all(weight.isfinite().all() for weight in state.values()):
        raise InputError("training diverged; check that the positions are finite and in metres")
    card = {
        "model": name,
        "data": data,
        "windows": sum(len(scene) for scenes in training for scene in scenes),
        "budget": {"steps": steps, "batch": BATCH, "cpu_seconds": round(time.process_time() - started)},
        "seed": seed,
        "kept_step": kept,
        "validation": errors,
    }
    write_weights(out, card, {key: weight.numpy() for key, weight in state.items()})
    return card


def _recordings(windows: Sequence) -> list[Scenes]:
    grouped = [windows] if len(windows) and isinstance(windows[0], np.ndarray) else windows
    return [scenes for group in grouped if (scenes := [scene for scene in group if len(scene)])]


def _validate(network: Network, recordings: list[Scenes]) -> dict[str, float]:
    """Errors in m, as means of the recordings' means."""
    rows = []
    for scenes in recordings:
        stride = 1 + sum(map(len, scenes)) // MOST_VALIDATED
        parts = zip(*(gather(to_points(scene)) for scene in scenes[::stride]), strict=True)
        tracks, others, present = map(np.concatenate, parts)
        view = look(tracks[:, :SEEN], others, present)
        truth = to_pairs(tracks[:, SEEN:])
        forecasts = (to_pairs(in_metres(view, network.propose(view, samples))) for samples in (20, 1))
        rows.append([error.mean() for each in forecasts for error in displacement_errors(each, truth)])
    names = ("ade_of_20", "fde_of_20", "ade", "fde")
    return {
        name: round(float(np.mean(column)), 4) for name, *column in zip(names, *rows, strict=False) if column
    }
