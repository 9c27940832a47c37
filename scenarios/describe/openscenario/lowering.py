"""From an OpenSCENARIO file, with one set of parameters, to a plan."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from passlane.agents.story import tables
from passlane.scenarios.describe.opendrive.reader import load_network, read_network
from passlane.scenarios.describe.openscenario.draft import Draft
from passlane.scenarios.describe.openscenario.ego import (
    first_moment,
    route_of,
    teleports_off_route,
    with_later_orders,
)
from passlane.scenarios.describe.openscenario.entities import add_entities
from passlane.scenarios.describe.openscenario.files import HARMLESS, Catalogs, named_file
from passlane.scenarios.describe.openscenario.numbers import Tape, Value, Varying
from passlane.scenarios.describe.openscenario.scope import Scope
from passlane.scenarios.describe.openscenario.storyboard import Storyboard
from passlane.scenarios.describe.openscenario.variables import declare_variables
from passlane.scenarios.describe.plan import Plan, Story
from passlane.simulator.markup import Node, parse_markup
from passlane.simulator.network.tables import Network
from passlane.simulator.records import Table
from passlane.simulator.state import EGO, NOBODY

STEP = 0.05  # s, as esmini's reference runs take
OPEN_ROAD = 130 / 3.6  # m/s, the limit where the map gives none and the file asks for no more
TOWN = 50 / 3.6  # m/s that the ego wants if the file never gives it a speed

# Kernels need some network. With this one, far from anywhere, everyone goes where they face.
_NO_ROADS = b"""<OpenDRIVE><road id="none">
<planView><geometry s="0" x="-1e8" y="-1e8" hdg="0" length="1"><line/></geometry></planView>
<lanes><laneSection s="0"><right><lane id="-1" type="driving"><width a="3.5"/></lane></right></laneSection>
</lanes></road></OpenDRIVE>"""


def lower(
    root: Node, catalogs: Catalogs, given: Mapping[str, Value], extremes: Mapping[str, Table], blank: Plan
) -> Plan:
    """`blank` has what a plan takes from outside the file, and `extremes` each numeric parameter's range."""
    scope = Scope(tape := Tape()).inside(root, given)
    draft = Draft(root, scope, catalogs, _network(root, scope))
    declare_variables(draft)
    add_entities(draft)
    (board := Storyboard(draft)).add(root.one("Storyboard"))
    for finish in draft.afterwards:
        finish()
    for node in dict.fromkeys([root, *draft.entries]):
        node.check_all_read(HARMLESS)

    actions = draft.rows["actions"]
    if not any(each["kind"] == tables.HAND_OVER and each["value"] for each in actions):
        actions[draft.rows["elements"][board.last_of_init]["action"]] |= {
            "kind": tables.HAND_OVER,
            "value": 1.0,
        }
    lights = {row: each.pop("signal") for row, each in enumerate(actions) if "signal" in each}
    for row in lights:
        actions[row]["target"] = NOBODY
    speeds = _ego_speeds(draft, extremes)
    actors, stage, bindings = draft.tables()
    world, story = blank.world.copy(), Story(root.source, draft.network, stage, tape, lights)
    world["step"], world["staged"], world["wanted_speed"] = STEP, True, 0.0 if speeds else TOWN
    world["actors"] = world["named"] = world["serials"] = len(actors)

    start = first_moment(world, actors, story)
    if not start.entities["present"][EGO]:
        raise (
            root.one("Storyboard")
            .one("Init")
            .error(f"it gives the ego, '{next(iter(draft.entities))}', no position")
        )
    start = with_later_orders(world, actors, story, start, board.last_of_init)
    route, road, sections = route_of(draft.network, start, max([OPEN_ROAD, *speeds]))
    for row, name in lights.items():
        if name in route.lights:
            stage.actions["target"][row] = (
                np.searchsorted(sections["s"], route.lights[name], side="right") - 1
            )
    if astray := teleports_off_route(draft.network, start, list(board.ego_teleports), road, sections):
        cause = "it takes the ego off its route, where no policy can drive; --policy passive plays it"
        story = story._replace(undrivable=str(board.ego_teleports[astray[0]].error(cause)))
    return replace(
        blank,
        world=world,
        road=road,
        sections=sections,
        actors=actors,
        bindings=tuple(bindings),
        story=story,
        names=tuple(draft.entities),
        notes=tuple(draft.notes),
        network=draft.network,
    )


def _network(root: Node, scope: Scope) -> Network:
    for file in root.below("RoadNetwork", "LogicFile"):
        if written := scope.text(file, "filepath"):
            return load_network(named_file(file, written, ".xodr"))
    return _no_roads()


@cache
def _no_roads() -> Network:
    return read_network(parse_markup(_NO_ROADS, "a scenario with no LogicFile"))


def _ego_speeds(draft: Draft, extremes: Mapping[str, Table]) -> list[float]:
    """The most that each action may ask of it. One that may be backwards is pinned, as it turns the route."""
    tape, speeds = draft.scope.tape, []
    played = tape.play(extremes)
    for action in draft.rows["actions"]:
        if action["actor"] == EGO and action["kind"] == tables.SPEED:
            speed = action["value"]
            span = played[speed.name] if isinstance(speed, Varying) else np.array([speed])
            if not (span >= 0).all():
                span = np.array([tape.pin(speed)])
            speeds.append(float(abs(span).max()))
    return speeds
