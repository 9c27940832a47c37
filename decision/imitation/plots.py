"""The pictures of an evaluation, drawn with no window."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.special import expit

from passlane.decision.imitation.decisions import Decisions
from passlane.decision.imitation.judging import Pair, Verdict
from passlane.decision.rbf.network import Network
from passlane.simulator.errors import printable
from passlane.simulator.files import replacing
from passlane.simulator.records import Table

INK, GREY, BLUE, ORANGE = "#20262e", "#8c96a3", "#1673b8", "#d9690f"
PEERS = ("#7a5fb0", "#3d9970", "#c9a227", GREY)
SHADES = LinearSegmentedColormap.from_list("wish", ["#f6cfa8", "#ffffff", "#a9d0ee"])
LOOK = {
    "text.parse_math": False,  # column names are users' text
    "text.usetex": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10.5,
    "legend.frameon": False,
    "figure.titlesize": 13,
    "figure.titleweight": "bold",
}
GRID, BACKGROUND, DOTS, BINS = 36, 40, 700, 10


def save(path: Path, draw: Callable[[Figure], None]) -> Path:
    with rc_context(LOOK), warnings.catch_warnings(), replacing(path) as scratch:  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(layout="constrained")
        draw(figure)
        figure.savefig(scratch, dpi=130)
    return path


def boundary(network: Network, decisions: Decisions, figure: Figure) -> None:
    """The model over the features that matter most, averaged over the others."""
    sample = np.random.default_rng(0).permutation(len(decisions))[:DOTS]
    rows, chosen = decisions.rows[sample], decisions.chosen[sample]
    names = [
        printable(name)[:40] + (f" ({printable(unit)[:12]})" if unit else "")
        for name, unit in decisions.features.items()
    ]
    first, *others = _by_influence(network, rows)[:3]
    figure.set_size_inches(7.5 if len(others) < 2 else 12, 5.4)
    figure.suptitle("Decision boundary")
    panels = figure.subplots(1, max(1, len(others)), squeeze=False)[0]
    along = _span(rows[:, first], GRID if others else 200)
    if not others:
        panels[0].plot(along, expit(network.log_odds(along[:, None])), color=INK)
        panels[0].axhline(0.5, color=GREY, linestyle=":")
        panels[0].set(xlabel=names[first], ylabel="probability of yes")
        _dots(panels[0], rows[:, first], chosen.astype(float), chosen)
    for axes, second in zip(panels, others, strict=False):
        up = _span(rows[:, second], GRID)
        points = np.tile(rows[:BACKGROUND], (GRID, GRID, 1, 1))
        points[..., first], points[..., second] = along[None, :, None], up[:, None, None]
        wish = expit(network.log_odds(points.reshape(-1, len(names)))).reshape(GRID, GRID, -1).mean(axis=2)
        shading = axes.contourf(along, up, wish, np.linspace(0, 1, 11), cmap=SHADES)
        if wish.min() < 0.5 < wish.max():
            axes.contour(along, up, wish, [0.5], colors=INK, linewidths=1.8)
        _dots(axes, rows[:, first], rows[:, second], chosen)
        axes.set(xlabel=names[first], ylabel=names[second], xlim=along[[0, -1]], ylim=up[[0, -1]])
    if others:
        averaged = ", averaged over the other features" if len(names) > 2 else ""
        figure.colorbar(shading, ax=panels, label=f"probability of yes{averaged}", pad=0.02)
    line = Line2D([], [], color=INK, label="the model at 0.5" if others else "the model")
    figure.legend(
        handles=[*panels[0].get_legend_handles_labels()[0], line], loc="outside lower center", ncols=3
    )


def _by_influence(network: Network, rows: Table) -> list[int]:
    """Features, by how far shuffling each moves the probabilities."""
    usual, moved = expit(network.log_odds(rows)), []
    for feature in range(rows.shape[1]):
        shuffled = rows.copy()
        shuffled[:, feature] = np.roll(rows[:, feature], 1)
        moved.append(np.abs(expit(network.log_odds(shuffled)) - usual).mean())
    return np.argsort(np.negative(moved), kind="stable").tolist()


def _span(values: Table, count: int) -> Table:
    low, high = np.quantile(values, [0.005, 0.995])
    margin = 0.06 * (high - low) or max(1.0, 0.1 * abs(high))
    return np.linspace(low - margin, high + margin, count)


def _dots(axes: Axes, x: Table, y: Table, chosen: Table) -> None:
    random = np.random.default_rng(0)
    # A feature with a few set values would pile its dots on each other.
    x, y = (v + (len(set(v)) < 8) * 0.04 * np.ptp(v) * random.uniform(-1, 1, len(v)) for v in (x, y))
    axes.scatter(
        x[~chosen], y[~chosen], 14, ORANGE, marker="x", linewidths=0.8, alpha=0.7, label="driver: no"
    )
    axes.scatter(x[chosen], y[chosen], 16, BLUE, linewidths=0, alpha=0.75, label="driver: yes")


def calibration(verdict: Verdict, figure: Figure) -> None:
    figure.set_size_inches(7, 7)
    figure.suptitle(f"Calibration on {len(verdict.chosen):,} held-out decisions")
    curve, counts = figure.subplots(2, 1, sharex=True, height_ratios=[4, 1])
    curve.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="perfect")
    least = min(10, max(1, len(verdict.chosen) // 20))  # a bin with fewer rows shows only noise
    for (name, probability), colour in zip(verdict.probabilities.items(), (BLUE, *PEERS), strict=False):
        bins = np.minimum((probability * BINS).astype(int), BINS - 1)
        sizes = np.bincount(bins)
        said, done = (
            np.bincount(bins, v)[sizes >= least] / sizes[sizes >= least]
            for v in (probability, verdict.chosen)
        )
        ours, brier = colour == BLUE, verdict.figures["scores"][name]["brier"]
        look = {"linewidth": 2.4, "markersize": 6, "zorder": 3} if ours else {"linewidth": 1, "markersize": 3}
        curve.plot(said, done, "o-", color=colour, label=f"{name} (Brier {brier:.3f})", **look)
        if ours:
            counts.hist(probability, np.linspace(0, 1, BINS + 1).tolist(), color=BLUE, rwidth=0.92)
    curve.set(ylabel="share that the driver took", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    curve.legend(loc="upper left")
    curve.grid(alpha=0.2)
    counts.set(xlabel="predicted probability of yes", ylabel="decisions")


def drives(title: str, pairs: list[Pair], figure: Figure) -> None:
    """A column for each situation, and at the right the accelerations of all against each other."""
    figure.set_size_inches(4.2 + 3.3 * len(pairs), 6.6)
    figure.suptitle(title)
    spec = figure.add_gridspec(1, 2, width_ratios=[3.3 * len(pairs) + 0.5, 3.7])
    left, right = figure.add_subfigure(spec[0]), figure.add_subfigure(spec[1])
    grid = left.subplots(3, len(pairs), sharex="col", squeeze=False)
    labels = {"speed": "speed (m/s)", "gap": "gap to leader (m)", "acceleration": "acceleration (m/s²)"}
    scatter = right.subplots()
    for column, pair in zip(grid.T, pairs, strict=True):
        time = pair.driver["time"]
        sparse = len(time) < 2 or np.median(np.diff(time)) > 1
        for axes, name in zip(column, labels, strict=True):
            look = "o" if sparse else "-"
            axes.plot(time, pair.driver[name], look, color=ORANGE, linewidth=2.6, label="driver (actual)")
            axes.plot(
                pair.model["time"], pair.model[name], color=BLUE, linewidth=1.2, label="model (expected)"
            )
            axes.grid(alpha=0.2)
            low, high = axes.get_ylim()
            spare = max(0.0, 1.0 - (high - low)) / 2  # or a steady drive would show only its rounding
            axes.set_ylim(low - spare, high + spare)
        column[0].set_title(printable(pair.title)[-36:])
        column[-1].set_xlabel("time (s)")
        expected = np.interp(time, pair.model["time"], pair.model["acceleration"], right=np.nan)
        scatter.scatter(pair.driver["acceleration"], expected, 7, BLUE, alpha=0.3, linewidths=0)
    for axes, label in zip(grid[:, 0], labels.values(), strict=True):
        axes.set_ylabel(label)
    left.align_ylabels()
    reach = max(1.0, *np.abs(scatter.get_xlim()), *np.abs(scatter.get_ylim()))
    scatter.axline((0, 0), slope=1, color=GREY, linestyle=":")
    scatter.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    scatter.set(title="Expected against actual acceleration", xlabel="driver (m/s²)", ylabel="model (m/s²)")
    scatter.grid(alpha=0.2)
    if all(np.isnan(pair.driver["acceleration"]).all() for pair in pairs):
        scatter.clear()
        scatter.set_axis_off()
        remark = "The dots mark the driver's decisions.\nTheir acceleration was not recorded."
        scatter.text(0.5, 0.5, remark, color=INK, ha="center", va="center")
    left.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
