"""Lane changes by MOBIL (Kesting, Treiber and Helbing, 2007)."""

from passlane.agents.idm import crowding_by, gap_between, room_to_pull_out
from passlane.agents.scripted import stays_put
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road
from passlane.simulator.state import IDM, NOBODY, PEDESTRIAN, Actor, World

THRESHOLD = 0.2  # m/s² that a change must gain
KERB_BIAS = 0.25  # m/s² in favour of the lane nearer the kerb
LOOK = 200.0  # m
REST = 6.0  # s between changes
UNSAFE = -1e9


@inner
def choose_lane(world: World, road: Road, actors: Table, order: Table, rank: int, loss: float) -> None:
    """Start a change if a neighbouring lane is safe and better. `loss` is the crowding in this one."""
    car = actors[order[rank]]
    low, high = (0, road.lanes - 1) if car.direction > 0 else (road.lanes, road.total_lanes - 1)
    best, chosen = THRESHOLD, car.lane
    for lane in range(car.lane - 1, car.lane + 2, 2):
        bias = KERB_BIAS * (car.lane - lane) * car.direction
        relief = car.driver.acceleration * loss + bias
        if low <= lane <= high and relief > best and not _blocked_sooner(world, actors, order, rank, lane):
            gain = relief + _cost_of_joining(world, actors, order, rank, lane)
            if gain > best:
                best, chosen = gain, lane
    if chosen != car.lane:
        car.signal = int(road.side) * (chosen - car.lane)
        car.lane, car.driver.blocker = chosen, 0
        car.driver.next_change = world.time + REST


@inner
def find_blocker(world: World, actors: Table, order: Table, rank: int, lane: int) -> int:
    """The nearest vehicle ahead that has stopped for good in a lane, even beyond a queue; else 0."""
    if world.named == 1:  # the background never stops for good
        return 0
    car = actors[order[rank]]
    rank += car.direction
    while 0 <= rank < world.actors and abs(actors[order[rank]].s - car.s) < LOOK:
        other = actors[order[rank]]
        if other.first_lane <= lane <= other.last_lane and stays_put(other):
            return int(order[rank])
        rank += car.direction
    return 0


@inner
def _blocked_sooner(world: World, actors: Table, order: Table, rank: int, lane: int) -> bool:
    car, there = actors[order[rank]], find_blocker(world, actors, order, rank, lane)
    if not there or not car.driver.blocker:
        return there != 0
    return gap_between(car, actors[there]) < gap_between(car, actors[car.driver.blocker]) + room_to_pull_out(
        car
    )


@inner
def _cost_of_joining(world: World, actors: Table, order: Table, rank: int, lane: int) -> float:
    """The acceleration that a lane takes from this driver and, by politeness, from its new follower."""
    car = actors[order[rank]]
    cost = 0.0
    for way in (1, -1):
        row = _neighbour(world, actors, order, rank, lane, way * car.direction)
        if row == NOBODY:
            continue
        other = actors[row]
        behind, ahead = (car, other) if way > 0 else (other, car)
        if other.kind == PEDESTRIAN or other.direction != car.direction or gap_between(behind, ahead) < 1.0:
            return UNSAFE
        if way < 0 and other.speed < 0.1:  # it loses nothing, and may be waiting for this driver to go
            continue
        # A driver who is not IDM may never brake, so the gap must last without their help.
        if behind.mover != IDM and gap_between(behind, ahead) < 4.0 * (behind.speed - ahead.speed):
            return UNSAFE
        braking = behind.driver.acceleration * crowding_by(behind, ahead)
        if braking > car.driver.imposition:
            return UNSAFE
        cost -= braking * (1.0 if way > 0 else car.driver.politeness)
    return cost


@inner
def _neighbour(world: World, actors: Table, order: Table, rank: int, lane: int, way: int) -> int:
    """The nearest actor that takes up a lane, up (+1) or down (-1) the road."""
    s = actors[order[rank]].s
    rank += way
    while 0 <= rank < world.actors and abs(actors[order[rank]].s - s) < LOOK:
        if takes_up(actors[order[rank]], lane):
            return int(order[rank])
        rank += way
    return NOBODY


@inner
def takes_up(actor: Actor, lane: int) -> bool:
    """Whether an actor is in a lane, or heading for it."""
    return actor.first_lane <= lane <= actor.last_lane or (actor.lane == lane and actor.kind != PEDESTRIAN)
