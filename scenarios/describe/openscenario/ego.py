"""The ego's route: where the file puts it and sends it, found by playing the file's first moment."""

from functools import lru_cache
from itertools import compress

import numpy as np

from passlane.agents.story import tables
from passlane.agents.story.positions import resolve_one
from passlane.agents.story.tables import BY_FILE, Stage
from passlane.perception.tracks import Senses
from passlane.scenarios.describe.opendrive.route import Route, plan_route, walk
from passlane.scenarios.describe.opendrive.runs import PACE
from passlane.scenarios.describe.plan import Story
from passlane.scenarios.play.story.company import Company
from passlane.simulator.jit import kernel
from passlane.simulator.layout import Layout, Segment, lay_out, poses
from passlane.simulator.network.tables import Net, Network, Spot
from passlane.simulator.records import Table, dtype_of, table
from passlane.simulator.sensors.conditions import Weather
from passlane.simulator.state import EGO, NOBODY

LENGTH = 30_000.0  # m of a route that has no end
BEHIND = 300.0  # m of its lane, so that followers are in their right places
STRAIGHT_ON = 3000.0  # m, for an ego that is in no lane
NEAR = 5.0  # m from the ego within which a later trajectory must begin to be its route

_ANY_ROAD = lay_out(Layout([Segment(1.0)]))


def first_moment(world: Table, actors: Table, story: Story) -> Stage:
    """The tables as they stand at time 0."""
    company, (road, sections) = Company(1, BY_FILE), _ANY_ROAD
    company.load(np.arange(1), story)
    scene = world, road[None], sections[None], actors[None]
    company.direct((*(each.copy() for each in scene), table(Weather, 1, 1), table(Senses, 1)), True, False)
    assert company.stages
    return Stage(*(each[0] for each in company.stages))


def with_later_orders(world: Table, actors: Table, story: Story, start: Stage, spare: int) -> Stage:
    """If the file sends it anywhere only later, that is still its route. `spare` is idle in Init."""
    actions, spot = story.stage.actions, start.spots[EGO]
    orders = np.flatnonzero(
        (actions["actor"] == EGO) & np.isin(actions["kind"], (tables.FOLLOW_PATH, tables.TAKE_ROUTE))
    )
    if start.entities["path"][EGO] != NOBODY or spot["end_goal"] or not len(orders):
        return start
    order = actions[orders[0]]
    if order["kind"] == tables.FOLLOW_PATH and story.stage.paths["moving"][order["target"]]:
        return start
    later = first_moment(world, actors, _at_once(story, orders[0], spare))
    return later if np.hypot(*(later.spots[key][EGO] - spot[key] for key in "xy")) < NEAR else start


def teleports_off_route(
    network: Network, start: Stage, teleports: list[int], road: Table, sections: Table
) -> list[int]:
    """Those of the actions that would put it where its policy, which knows only the route, is lost."""
    fixed = [row for row in teleports if not start.places["moving"][start.actions["target"][row]]]
    if not fixed:
        return []
    from scipy.spatial import KDTree  # slow to import, and few files come this far

    places = start.actions["target"][fixed]
    _resolve_each(start, network.net(), places)
    x, y, _ = poses(sections, np.arange(-STRAIGHT_ON, road["length"] + STRAIGHT_ON, 2 * PACE), 0.0)
    away, _ = KDTree(np.c_[x, y]).query(np.c_[start.spots["x"][places], start.spots["y"][places]])
    return list(compress(fixed, away > road["total_lanes"] * road["lane_width"] + NEAR))


@kernel
def _resolve_each(stage: Stage, net: Net, places: Table) -> None:
    for row in places:
        resolve_one(stage, net, row)


def _at_once(story: Story, action: int, spare: int) -> Story:
    elements = story.stage.elements.copy()
    elements["action"][spare] = action
    return story._replace(stage=story.stage._replace(elements=elements))


def route_of(network: Network, start: Stage, limit: float) -> tuple[Route, Table, Table]:
    """With its road and its sections."""
    ego, spot = start.entities[EGO], start.spots[EGO : EGO + 1].copy()
    goals = start.spots[spot["goal"][0] : spot["end_goal"][0]].copy()
    if ego["speed"] < 0:
        spot = _turned_round(spot)
    if ego["path"] != NOBODY:
        path = start.paths[ego["path"]]
        knots = start.knots[path["first_knot"] : path["end_knot"]]
        length = float(knots["end"][-1])
        left = LENGTH if path["closed"] else length - ego["station"]
        s = ego["station"] + np.arange(0, np.clip(left, 2 * PACE, LENGTH), PACE)
        spot = table(Spot, len(s))
        spot["x"], spot["y"], spot["heading"] = poses(
            knots, s % length if path["closed"] and length else s, 0.0
        )
    elif ego["free"]:
        spot, ahead = np.repeat(spot, int(STRAIGHT_ON / PACE)), np.arange(0, STRAIGHT_ON, PACE)
        spot["x"] += ahead * np.cos(spot["heading"])
        spot["y"] += ahead * np.sin(spot["heading"])
    return _planned(network, _key(spot), _key(goals), limit)


def _key(spots: Table) -> tuple[tuple[object, ...], ...]:
    return tuple(spots.tolist())


@lru_cache(maxsize=64)
def _planned(
    network: Network, start: tuple[object, ...], goals: tuple[object, ...], limit: float
) -> tuple[Route, Table, Table]:
    spots, waypoints = (np.array(list(each), dtype_of(Spot)) for each in (start, goals))
    free = len(spots) > 1
    if not free:
        spots["offset"], spots["yaw"] = 0.0, np.pi * (abs(spots["yaw"]) > np.pi / 2)
    walked = walk(network, spots, waypoints, LENGTH, given=free)
    if not free:
        behind = _turned_round(walk(network, _turned_round(spots), waypoints[:0], BEHIND))
        alike = np.logical_and.accumulate(behind["slice"] == spots["slice"])
        walked = np.concatenate([behind[alike][:0:-1], walked], dtype=walked.dtype)
    route = plan_route(network, walked, limit, free)
    return route, *lay_out(route.layout, route.line)


def _turned_round(spots: Table) -> Table:
    turned = spots.copy()
    turned["yaw"] -= np.copysign(np.pi, turned["yaw"])
    turned["heading"] += np.pi
    return turned
