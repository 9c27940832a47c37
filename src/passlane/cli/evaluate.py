"""passlane evaluate."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from passlane.cli import options
from passlane.cli.terminal import print_table, say
from passlane.cli.train import Features, Group, Label, Units, figure, print_remarks
from passlane.simulator.errors import InputError


def evaluate(
    inputs: Annotated[
        list[str] | None,
        Argument(metavar="[MODEL] [FILE]...", help="A model, the files to judge it on, or both."),
    ] = None,
    model: options.Model = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="For the plots. By default NAME-evaluation; none with --json."),
    ] = None,
    label: Label = None,
    features: Features = None,
    group: Group = None,
    units: Units = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON, and nothing else.")] = False,
) -> None:
    """Judge a driver model on held-out data, beside other learners, and plot it."""
    from passlane import evaluation

    models = ([model] if model else []) + [name for name in inputs or [] if evaluation.is_model(name)]
    files = [name for name in inputs or [] if name not in models]
    if len(models) > 1:
        raise InputError(f"{', '.join(models)}: evaluate one model at a time")
    if not models + files:
        raise InputError("name a model, some files, or both: passlane evaluate me.npz me.csv")
    if out is None and not as_json:
        out = Path(Path((models + files)[0]).name.partition(".")[0] + "-evaluation")
    report = evaluation.evaluate(
        models[0] if models else None, files, out, label=label, features=features, group=group, units=units
    )
    if as_json:
        print(json.dumps(report, allow_nan=False))
        return
    _print_figures(report)
    print_remarks(report["notes"], report["warnings"])
    for plot in report["plots"]:
        say(f"Wrote {Path(plot).resolve()}")


def _print_figures(report: dict[str, Any]) -> None:
    if held := report["held_out"]:
        say(f"Features: {', '.join(report['features'])}")
        say(f"{held['decisions']:,} held-out decisions, {held['positives']:,} of them yes\n")
        rows = [
            [f"{report['model']} (as saved)" if name == "model" else name, *map(figure, scores.values())]
            for name, scores in held["scores"].items()
        ]
        print_table(("", "AUC", "accuracy", "balanced", "log loss", "Brier"), rows)
        say()
        if held["method"]:
            which = "The other learners are" if "model" in held["scores"] else "Each is"
            say(f"{which} trained on these files: {held['method']}.")
        if held.get("unfamiliar"):
            say(
                f"{held['unfamiliar']:.1%} are far from the model's training data, where it declines to pass."
            )
        vetoes = report["vetoes"]
        if vetoes is None:
            say("Guards: only a recording tells what they would veto.")
        elif vetoes["wanted"]:
            share = f"{vetoes['vetoed']:,} of the {vetoes['wanted']:,} passes"
            say(f"Guards: they veto {share} that the driver went for ({vetoes['share']:.1%}).")
        else:
            say("Guards: the driver never went for a pass, so there was nothing to veto.")
    if loop := report["closed_loop"]:
        say(
            f"Overtakes per km in {loop['episodes']} new episodes: {loop['driver']} driver "
            f"{loop['driver_overtakes_per_km']:.3f}, model {loop['model_overtakes_per_km']:.3f}."
        )
    if following := report["following"]:
        say(
            f"Following: median gap error {following['median_gap_rmse']:.2f} m (default style "
            f"{following['default_median_gap_rmse']:.2f} m), on {following['method']}."
        )
