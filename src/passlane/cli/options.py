"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from passlane.simulator.errors import InputError

Scenario = Annotated[str, Argument(help="A built-in name (see `passlane list`), or a scenario file.")]
Seed = Annotated[int, Option(min=0, help="The first episode's seed.")]
Set = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Override a scenario parameter.")
]
Policy = Annotated[str, Option(metavar="NAME|MODULE:ATTR", help="default, passive, or your own callable.")]
Actions = Annotated[str, Option(metavar="KIND", help="What your policy returns: continuous or discrete.")]
Model = Annotated[
    str | None, Option(metavar="FILE", help="A driver model, or cautious, normal or assertive.")
]
Config = Annotated[str | None, Option(metavar="FILE", help="The stack's thresholds.")]
Chart = Annotated[str | None, Option(metavar="FILE|MODULE:ATTR", help="A rewired state chart.")]
Sensors = Annotated[str, Option(metavar="KIND", help="What the ego sees with: ideal.")]
Jobs = Annotated[int, Option(min=1, max=1024, help="Cores to use.")]
Json = Annotated[
    bool, Option("--json", help="Print one summary per episode as a line of JSON, and nothing else.")
]


def overrides(settings: list[str] | None) -> dict[str, str]:
    found = {}
    for setting in settings or []:
        name, equals, value = setting.partition("=")
        if not equals or name.strip() in found:
            raise InputError(f"--set {setting}: " + ("set twice" if equals else "expected NAME=VALUE"))
        found[name.strip()] = value.strip()
    return found
