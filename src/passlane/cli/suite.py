"""passlane test."""

import json
import sys
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from passlane.cli import options
from passlane.cli.terminal import reserved_stdout, say, with_progress
from passlane.simulator.errors import InputError

DEFAULT_BASELINE = Path("passlane-baseline.json")
EXPLAINED = 500  # changes for which the episode is played again to find the reason


def run_suite(
    paths: Annotated[
        list[str] | None,
        Argument(
            metavar="[PATH]...",
            help="Files, folders, built-in names or families. With none, the built-in suite.",
        ),
    ] = None,
    seeds: Annotated[
        int, Option("--seeds", "--episodes", min=1, help="Consecutive seeds for each scenario.")
    ] = 1,
    seed: options.Seed = 0,
    settings: options.Set = None,
    grid: Annotated[
        list[str] | None, Option(metavar="NAME=A,B,C|FROM:TO:STEP", help="Sweep a scenario parameter.")
    ] = None,
    policy: options.Policy = "default",
    actions: options.Actions = "continuous",
    model: options.Model = None,
    config: options.Config = None,
    chart: options.Chart = None,
    sensors: options.Sensors = "ideal",
    metrics: options.Metrics = None,
    baseline: Annotated[
        Path | None,
        Option(metavar="FILE", help=f"Compare with this. The default is {DEFAULT_BASELINE}, if it exists."),
    ] = None,
    update_baseline: Annotated[
        bool, Option("--update-baseline", help="Store this run as the baseline.")
    ] = False,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML.")] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report for the browser.")] = None,
    as_json: options.Json = False,
    jobs: options.Jobs = 1,
    cluster: options.Cluster = None,
    fresh: options.Fresh = False,
) -> None:
    """Hold scenarios to their expectations and to a baseline."""
    from passlane.cli.campaign import campaign
    from passlane.cli.verdicts import print_tally
    from passlane.scenarios.judge.baseline import Baseline, behaviour_of, writing_baseline
    from passlane.scenarios.judge.changes import compare
    from passlane.scenarios.judge.junit import writing_junit
    from passlane.scenarios.judge.suite import load_suite
    from passlane.scenarios.judge.tally import Tally
    from passlane.scenarios.play.policies import load_setup
    from passlane.scenarios.play.scale.provenance import watch_reads

    flags = options.driving_flags(policy, actions, model, config, chart, sensors, metrics)
    stored = baseline or DEFAULT_BASELINE
    tally = Tally()
    with ExitStack() as files:
        out = files.enter_context(reserved_stdout()) if as_json else sys.stdout
        watch_reads()
        options.import_metrics(metrics)
        setup = load_setup(policy, model, sensors, actions, config, chart)
        suite = load_suite(paths or (), options.overrides(settings) | _sweeps(grid), seed, seeds)
        options.check_outputs(
            [junit, html, stored], [member.source for member in suite.members], [model, config, chart]
        )
        # An empty file, as mktemp makes, is no baseline yet. Any other is read, so that it is not lost.
        exists = stored.exists() and stored.stat().st_size > 0
        before = Baseline(stored) if exists or (baseline and not update_baseline) else None
        setup = replace(setup, outlined=bool(before or update_baseline))
        scenarios = [member.scenario for member in suite.members]
        play = files.enter_context(campaign(scenarios, setup, (flags, seed, seeds), jobs, cluster, fresh))
        report = None
        if html:  # opened first and so written last: the other files do not depend on its replays
            from passlane.scenarios.judge.report.page import Report, writing_report

            report = Report(suite, setup, tally, flags, stored if before else None, update_baseline)
            files.enter_context(writing_report(html, report))
        store = files.enter_context(writing_baseline(stored)) if update_baseline else None
        xml = files.enter_context(writing_junit(junit, flags)) if junit else None

        episodes = suite.episodes(play)
        for episode in with_progress(episodes, len(suite), "episodes", bar=not (as_json and out.isatty())):
            if setup.outlined:
                now = behaviour_of(episode.result)
                if store:
                    store(episode.name, now)
                if before:
                    explaining = setup if tally.verdicts.total() < EXPLAINED else None
                    episode.change = compare(
                        before.take(episode.name), now, episode.case, episode.result, explaining
                    )
            tally.add(episode)
            if xml:
                xml.add(episode, changes_fail=not update_baseline)
            if report:
                report.add(episode)
            if as_json:
                change = {"baseline": episode.change and asdict(episode.change)} if before else {}
                out.write(json.dumps(episode.summary | change) + "\n")

        tally.missing = list(before.untaken) if before else []
        # Running a part of the suite beside the default baseline is everyday use, and no failure.
        lost = tally.missing if baseline and not update_baseline else []
        changed = bool(tally.verdicts or lost) and not update_baseline
        failed = bool(tally.total("failed") or tally.mended or changed)
        if report:
            report.lost, report.failed = lost, failed
        if xml:
            for name in lost:
                xml.write("baseline", name, "failure", ["it is in the baseline, but not in the suite"])
            for label in tally.mended:
                xml.write(
                    label, f"{label} (known_failure)", "failure", ["it no longer fails; remove the mark"]
                )

    print_tally(tally, suite, setup, flags, stored if before else None, sys.stderr if as_json else sys.stdout)
    for path in filter(None, [stored if update_baseline else None, junit, html]):
        say(f"Wrote {path.resolve()}", sys.stderr if as_json else sys.stdout)
    raise Exit(1 if failed else 0)


def _sweeps(grids: list[str] | None) -> dict[str, Any]:
    sweeps: dict[str, Any] = {}
    for name, text in options.overrides(grids, "--grid").items():
        if text.count(":") not in (0, 2):
            raise InputError(f"--grid {name}={text}: expected A,B,C or FROM:TO:STEP")
        span = dict(zip(("from", "to", "step"), text.split(":"), strict=False))
        sweeps[name] = {"grid": span if ":" in text else [value.strip() for value in text.split(",")]}
    return sweeps
