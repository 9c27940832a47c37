"""passlane record."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from passlane.cli.terminal import say, with_progress
from passlane.simulator.errors import InputError

SIMULATED_EPISODES, RIDDEN_EPISODES, STEERED_EPISODES = 3000, 14, 10
MAX_EPISODES = 1_000_000


def record(
    out: Annotated[Path, Option(metavar="FILE.csv", help="A recording that exists is added to.")] = Path(
        "recording.csv"
    ),
    driver: Annotated[
        str | None, Option(metavar="STYLE", help="Record a simulated driver: cautious, normal or assertive.")
    ] = None,
    steer: Annotated[bool, Option("--steer", help='Drive yourself, instead of pressing "pass now".')] = False,
    name: Annotated[str | None, Option(help="What the file calls the driver.")] = None,
    episodes: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_EPISODES,
            help=f"Default: ten minutes' worth, or {SIMULATED_EPISODES:,} for a simulated driver.",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, help="The first episode's seed, unless the file is past it.")] = 0,
    scenario: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Drive this instead of the everyday situations.")
    ] = None,
    headless: Annotated[bool, Option("--headless", help="Open no window, as with any --driver.")] = False,
) -> None:
    """Record when you, or a simulated driver, would overtake."""
    from passlane.scenarios.describe.scenario import check_seed
    from passlane.scenarios.record.drives import find_driver, record_simulated
    from passlane.scenarios.record.logbook import Logbook
    from passlane.scenarios.record.situations import load_situations

    simulated = None if driver is None else find_driver(driver)
    if simulated and (steer or name):
        raise InputError("--steer and --name are for a person, and --driver records a simulated driver")
    situations = load_situations(scenario)
    if not simulated:
        from passlane.simulator.view.window import has_display

        if headless or not has_display():
            cause = "--headless opens none" if headless else "there is no display"
            raise InputError(
                f"a person drives in a window, and {cause}; "
                "--driver cautious, normal or assertive records a simulated driver without one"
            )
    logbook = Logbook(out, f"simulated {driver}" if simulated else name or "me", check_seed(seed))
    try:
        if simulated:
            count = episodes or SIMULATED_EPISODES
            for _ in with_progress(
                record_simulated(simulated, situations, count, logbook), count, "episodes"
            ):
                pass
        else:
            from passlane.scenarios.record.person import record_person

            record_person(
                situations, episodes or (STEERED_EPISODES if steer else RIDDEN_EPISODES), logbook, steer
            )
    finally:
        verb = "Added" if logbook.first_episode > 1 else "Wrote"
        decisions = f"{logbook.rows:,} decision{'s' * (logbook.rows != 1)}"
        say(f"{verb} {decisions}, {logbook.passes:,} to pass, in {out.resolve()}")
    if logbook.rows:
        say(f"Next: passlane train {shlex.quote(str(out))} --out {shlex.quote(str(out.with_suffix('.npz')))}")
    else:
        say("A decision needs a slower vehicle ahead and a lane to pass it in.")
