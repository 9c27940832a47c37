"""passlane init."""

import os
import shlex
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument

from passlane.cli import options
from passlane.cli.terminal import print_table, say
from passlane.simulator.files import replacing

CONFIG_HEAD = """\
# The decision stack's thresholds, each at its default. Uncomment a line to change it, and pass this file
# with --config. Bare numbers are SI; `50 km/h` also works.
#
# A key that is set here overrides a driver model's style, even at its default value. A model may have its own
# {style}.
"""
NEXT = """\
  passlane run scenario.yaml
  passlane test scenario.yaml --seeds 20 --config config.yaml --chart chart.yaml --update-baseline
  pytest{install}
Then change a threshold or a transition, and repeat the test without --update-baseline to see what it did."""


def init(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Made if need be.")] = Path(),
    metrics: options.Metrics = None,
) -> None:
    """Write a scenario, a configuration, a chart and a test to edit."""
    from passlane.decision.chart import DEFAULT_CHART
    from passlane.scenarios.describe.json_schema import SHIPPED, schema_text
    from passlane.scenarios.judge.metrics import REGISTERED

    options.import_metrics(metrics)
    starter = files("passlane.assets") / "starter"
    contents = {
        "scenario.yaml": ("a scenario", (starter / "scenario.yaml").read_text("utf-8")),
        "config.yaml": ("the stack's thresholds", config_text()),
        "chart.yaml": ("its state chart", DEFAULT_CHART.read_text("utf-8")),
        "test_my_logic.py": ("tests for pytest", (starter / "test_my_logic.py").read_text("utf-8")),
        SHIPPED.name: ("a scenario's keys, for your editor", schema_text(REGISTERED if metrics else None)),
    }
    rows = []
    for name, (purpose, text) in contents.items():
        if not (exists := os.path.lexists(folder / name)):
            with replacing(folder / name) as scratch:
                scratch.write_text(text, encoding="utf-8")
        rows.append([folder / name, purpose, "already there, and kept" if exists else "written"])
    print_table(("file", "holds", ""), rows)
    say("\nTry:")
    if folder.resolve() != Path.cwd():
        say(f"  cd {shlex.quote(str(folder))}")
    say(NEXT.format(install="" if find_spec("pytest") else "  # after: pip install pytest"))


def config_text() -> str:
    from passlane.decision.config import Config
    from passlane.decision.model import Style
    from passlane.simulator.units import Quantity

    lines = [CONFIG_HEAD.format(style=", ".join(Style.model_fields))]
    for name, field in Config.model_fields.items():
        if quantity := next((each for each in field.metadata if isinstance(each, Quantity)), None):
            setting = f"{name}: {field.default:g} {quantity.unit}"
            lines.append(f"# {setting:32} # {field.description} From {quantity.low:g} to {quantity.high:g}.")
        elif name != "version":
            lines.append(f"# {f'{name}: {field.default}':32} # {field.description}")
        else:
            lines += [f"{name}: {field.default}  # {field.description}", ""]
    return "\n".join(lines) + "\n"
