"""passlane search."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, TextIO

from typer import Exit, Option

from passlane.cli import options
from passlane.cli.terminal import reserved_stdout, say, with_progress
from passlane.simulator.errors import InputError

if TYPE_CHECKING:
    from passlane.scenarios.judge.search.hunt import Hunt
    from passlane.scenarios.judge.search.written import Written


def search(
    scenario: options.Scenario,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write each failure. Nothing is overwritten.")],
    budget: Annotated[int, Option(min=1, help="Episodes to search with. Shrinking takes more.")] = 1000,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same search.")] = 0,
    settings: options.Set = None,
    policy: options.Policy = "default",
    actions: options.Actions = "continuous",
    model: options.Model = None,
    config: options.Config = None,
    chart: options.Chart = None,
    sensors: options.Sensors = "ideal",
    metrics: options.Metrics = None,
    as_json: Annotated[
        bool, Option("--json", help="Print each written file's summary as a line of JSON, and nothing else.")
    ] = False,
    jobs: options.Jobs = 1,
) -> None:
    """Hunt a scenario's parameter ranges for failures, and write each as a small scenario file."""
    from passlane.scenarios.describe.scenario import load_scenario
    from passlane.scenarios.judge.search.hunt import Hunt
    from passlane.scenarios.judge.search.written import write_finding
    from passlane.scenarios.play.policies import load_setup

    flags = options.driving_flags(policy, actions, model, config, chart, sensors, metrics)
    with reserved_stdout() if as_json else nullcontext(sys.stdout) as lines:
        options.import_metrics(metrics)
        setup = load_setup(policy, model, sensors, actions, config, chart)
        hunt = Hunt(load_scenario(scenario, options.overrides(settings)), setup, budget, seed, jobs)
        _check_writable(out)
        for _ in with_progress(hunt.play(), budget, "searching"):
            pass
        findings = with_progress(hunt.findings.values(), len(hunt.findings), "shrinking")
        written = [write_finding(hunt, finding, out, flags) for finding in findings]
        if as_json:
            _print_json(hunt, written, lines)
        _print_findings(hunt, written)
    raise Exit(1 if any(each.finding.examples for each in written) else 0)


def _check_writable(folder: Path) -> None:
    """Before the search, so that its work is not lost."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{folder}: cannot write into it as a folder: {error.strerror}") from None


def _print_json(hunt: "Hunt", written: list["Written"], lines: TextIO) -> None:
    for each in written:
        if each.summary:
            found = {
                "file": str(each.path),
                "kind": each.finding.kind.category,
                "found_after": each.finding.first_run,
                "occurrences": each.finding.runs,
                "search_runs": hunt.runs,
                "shrinking_runs": each.shrinking_runs,
            }
            lines.write(json.dumps(each.summary | {"search": found}) + "\n")


def _print_findings(hunt: "Hunt", written: list["Written"]) -> None:
    from passlane.scenarios.judge.search.kinds import AVOIDABLE, UNAVOIDABLE

    headings = {
        AVOIDABLE: "Avoidable collisions",
        "": "Other failures",
        UNAVOIDABLE: "Unavoidable collisions",
    }
    for category, heading in headings.items():
        group = [
            each
            for each in written
            if (each.finding.kind.category if each.finding.kind.category in headings else "") == category
        ]
        if group:
            say(f"{heading}:")
        for each in group:
            finding, (_, subject, detail) = each.finding, each.finding.kind
            what = f"with {subject}: {detail}" if category else " ".join(finding.kind).strip()
            say(f"  {what} (in {finding.runs:,} of the runs, first within {finding.first_run:,})")
            if each.summary:
                say(f"    {each.path}: {'; '.join(each.summary['failures'])}")
            elif finding.examples:
                say("    not written: it does not fail again on its own, as if the policy were random")
            else:
                say("    not written: such an episode passes, unless the file expects `collisions: 0`")
    for reason, count in hunt.void.items():
        say(f"Passed over {count:,} draws that {reason}.")
    space, failures = hunt.space, sum(bool(each.finding.examples) for each in written)
    varied = [f"{len(space.columns)} parameter{'s' * (len(space.columns) != 1)}"] * bool(len(space.columns))
    count_found = f"{failures} distinct" if failures else "no"
    say(
        f"{space.scenario.name}: {count_found} failure{'s' * (failures != 1)}. "
        f"The search took {hunt.runs:,} runs over {' and '.join(varied + ['the seed'] * space.seeded)}"
        f"{', which is every combination' * hunt.exhaustive}; "
        f"shrinking took {sum(each.shrinking_runs for each in written):,} more, outside the budget."
    )
