"""passlane train."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from passlane.cli.terminal import say
from passlane.simulator.errors import InputError

if TYPE_CHECKING:
    from passlane.decision.model import DriverModel

Label = Annotated[
    str | None, Option(metavar="COLUMN[=VALUE]", help="The decision: 1 or 0, yes or no, or VALUE for yes.")
]
Features = Annotated[
    list[str] | None, Option(metavar="A,B,...", help="What was known before the decision. May be repeated.")
]
Group = Annotated[
    str | None, Option(metavar="COLUMN", help="The driver or episode, which validation keeps whole.")
]
Units = Annotated[str | None, Option(metavar="metres|feet", help="Those of a car-following table.")]


def train(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Recordings, decisions, trajectories or car-following tables."),
    ],
    out: Annotated[
        Path | None, Option(metavar="FILE.npz", help="By default, named after the first file.")
    ] = None,
    label: Label = None,
    features: Features = None,
    group: Group = None,
    from_model: Annotated[
        str | None,
        Option("--from", metavar="MODEL", help="Personalise a model file, or cautious, normal or assertive."),
    ] = None,
    units: Units = None,
) -> None:
    """Learn when a driver overtakes, and how they follow."""
    from passlane.decision.imitation import training

    if out is None:
        out = Path(files[0].name.partition(".")[0] + ".npz")
        if out.exists():
            raise InputError(
                f"{out} exists; give --out {shlex.quote(str(out))} to replace it, or another name"
            )
    model = training.train(
        files, out, label=label, features=features, group=group, from_model=from_model, units=units
    )
    _print_card(model)
    print_remarks(model.card["limits"], model.card["warnings"])
    say(f"Wrote {out.resolve()}")
    commands: list[list[object]] = []
    if model.card["held_out"] or "decisions" not in model.card:
        commands.append(["evaluate", out, *files, *(["--units", units] if units else [])])
    try:
        model.inputs()
    except InputError as error:
        say(f"It cannot drive the car: {str(error).removeprefix(f'{model.source}: ')}.")
    else:
        say("It can drive the car.")
        commands.append(["run", "rural", "--model", out])
    for number, command in enumerate(commands):
        say(f"{'Then' if number else 'Next'}: passlane {shlex.join(map(str, command))}")


def _print_card(model: "DriverModel") -> None:
    card = model.card
    if "decisions" in card:
        verb = f"Adapted '{card['from']['model']}' to" if "from" in card else "Learnt from"
        who = f" by {', '.join(card['drivers'][:5])}" if card["drivers"] else ""
        say(f"{verb} {card['decisions']:,} decisions{who}; '{card['label']}' in {card['positives']:,}.")
        say(f"Features: {', '.join(model.features)}")
        if held := card["held_out"]:
            say(
                f"Held out: AUC {figure(held['auc'])}, accuracy {figure(held['accuracy'])} ({held['method']})"
            )
        else:
            say("Held out: no figures; there are too few new groups or decisions of each class.")
    if following := card["following"]:
        settings = ", ".join(f"{name} {value:g}" for name, value in model.style if value is not None)
        say(f"Style, from {following['seconds']:,.0f} s of driving: {settings or 'the default'}")
        if limited := following.get("at_safety_limit"):
            say(f"Held at the safety limit: {', '.join(limited)}")


def figure(value: Any) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def print_remarks(notes: list[str], warnings: list[str]) -> None:
    for note in notes:
        say(f"Note: {note}")
    for warning in warnings:
        say(f"WARNING: {warning}")
