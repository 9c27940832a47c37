"""Following styles fitted on each real driver's first half, against plain IDM on the second half.

    PASSLANE_DATA=path/to/data python benchmarks/following.py [--tuning]

Exits with 1 if a target is missed. Choose the fit's constants only with --tuning, which drops the second
halves and sets the first quarter against the second.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid

from passlane.agents.idm import desired_gap, free_road
from passlane.decision.imitation.following import Stretch, drive_like, fit_style
from passlane.decision.model import Style
from passlane.simulator.jit import in_python
from passlane.simulator.records import Table

FOOT = 0.3048  # m
TARGET = 0.30  # by which the median must be lower than IDM's


def drivers(data: Path) -> dict[str, list[pd.DataFrame]]:
    """Each driver's rows, in SI."""
    ngsim = pd.read_csv(data / "cf_ngsim_i80" / "pairs.csv.gz")
    ngsim[["x_follower", "v_follower", "v_leader", "spacing"]] *= FOOT
    runs = pd.read_csv(data / "cf_openacc" / "manifest.csv")
    human = runs["path"][~runs["acc_engaged"]]
    return {
        "cf_ngsim_i80": [rows for _, rows in ngsim.groupby("pair")],
        "cf_openacc, human": [pd.read_csv(data / "cf_openacc" / f"{Path(path).name}.gz") for path in human],
    }


def halves(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    return rows.iloc[: len(rows) // 2], rows.iloc[len(rows) // 2 :]


def stretch(rows: pd.DataFrame) -> Stretch:
    return Stretch(*rows[["t", "v_follower", "spacing", "v_leader"]].to_numpy().T)


def leader_rear(rows: pd.DataFrame) -> Table:
    """Its position, from where the follower's front starts."""
    return (rows["x_follower"] - rows["x_follower"].iloc[0] + rows["spacing"]).to_numpy()


def plain_idm(rows: pd.DataFrame) -> Table:
    """The speeds of IDM with v0 30, T 1.5, s0 2, a 1 and b 1.5."""
    speeds, position = [rows["v_follower"].iloc[0]], 0.0
    for step, rear, ahead in zip(np.diff(rows["t"]), leader_rear(rows), rows["v_leader"], strict=False):
        speed = speeds[-1]
        wanted = in_python(desired_gap)(speed, speed - ahead, 2.0, 1.5, 1.0, 1.5)
        acceleration = in_python(free_road)(speed, 30.0) - (wanted / max(rear - position, 0.1)) ** 2
        speeds.append(max(0.0, speed + acceleration * step))
        position += 0.5 * (speed + speeds[-1]) * step
    return np.array(speeds)


def gap_rmse(rows: pd.DataFrame, speeds: Table) -> float:
    """From speeds and the recorded positions alone, so that no model is ever put back on track."""
    gaps = leader_rear(rows) - cumulative_trapezoid(speeds, rows["t"], initial=0)
    return float(np.sqrt(np.mean((gaps - rows["spacing"].to_numpy()) ** 2)))


def main(data: Path, tuning: bool) -> bool:
    sets, all_met = drivers(data), True
    fit_style([stretch(sets["cf_ngsim_i80"][0][:100])])  # loads the kernel
    for name, runs in sets.items():
        errors, seconds = [], []
        for rows in runs:
            seen, unseen = halves(halves(rows)[0] if tuning else rows)
            began = time.perf_counter()
            style = fit_style([stretch(seen)])
            seconds.append(time.perf_counter() - began)
            ours = [drive_like(each, stretch(unseen)).speed for each in (Style(), style)]
            errors.append([gap_rmse(unseen, speeds) for speeds in (plain_idm(unseen), *ours)])
        medians, means = np.median(errors, axis=0), np.mean(errors, axis=0)
        cut = 1 - medians[2] / medians[0]
        met = bool(cut >= TARGET and means[2] <= means[0])
        all_met &= met
        print(f"{name}: {len(runs)} drivers, {1000 * np.median(seconds):.0f} ms a fit; gap RMSE")
        for model, median, mean in zip(("plain IDM", "default style", "fitted"), medians, means, strict=True):
            print(f"  {model:14} median {median:5.2f} m, mean {mean:5.2f} m")
        verdict = "met" if met else "MISSED"
        print(f"  median {cut:.1%} lower; target {TARGET:.0%}, and the mean no worse: {verdict}")
    return all_met


if __name__ == "__main__":
    if "PASSLANE_DATA" not in os.environ:
        print("skipped: set PASSLANE_DATA to the folder that holds cf_ngsim_i80 and cf_openacc")
    else:
        sys.exit(0 if main(Path(os.environ["PASSLANE_DATA"]), "--tuning" in sys.argv) else 1)
