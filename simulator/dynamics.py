"""The kinematic bicycle, integrated in road coordinates, and the pose that follows from them."""

import math

from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import DRY_GRIP, Road, Section, clamp, curvature_at, find_section, pose_at
from passlane.simulator.state import EGO, POLICY, Actor, World

FULL_THROTTLE = 3.0  # m/s²
DRIVE_LAG, BRAKE_LAG, STEER_LAG = 0.2, 0.08, 0.1  # s, time constants of the actuators
REAR_AXLE = 0.3  # of the length, behind the centre
TIGHTEST_TURN = 0.9  # rad of heading per vehicle length: a car turns on a 5 m radius
SIGNALLED = 1.2  # s of sideways motion for which an actor already claims the lane that it is entering


@inner
def steering_lock(speed: float, length: float, grip: float) -> float:
    """The greatest curvature of a path, in 1/m: set by the wheels when slow, by the tyres when fast."""
    return TIGHTEST_TURN * grip / max(length * grip, TIGHTEST_TURN * speed * speed)


@inner
def pedal_acceleration(pedal: float) -> float:
    return pedal * (FULL_THROTTLE if pedal > 0 else DRY_GRIP)


@inner
def covered_braking(speed: float, grip: float, time: float) -> float:
    """How far a car has gone, this long after it is told to brake its hardest."""
    braking = clamp(time - BRAKE_LAG, 0.0, speed / grip)
    return speed * (min(time, BRAKE_LAG) + braking) - 0.5 * grip * braking * braking


@inner
def sin_cos(angle: float) -> tuple[float, float]:
    """Nearly every angle on a road is small, and there the series is exact to 1e-9 and far quicker."""
    if abs(angle) > 0.2:
        return math.sin(angle), math.cos(angle)
    square = angle * angle
    return (
        angle * (1 - square * (1 / 6 - square * (1 / 120 - square * (1 / 5040)))),
        1 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720))),
    )


@inner
def roll(world: World, road: Road, section: Section, car: Actor) -> None:
    """One tick of the bicycle, referred to the box's centre."""
    step, before = world.step, car.speed
    lock = steering_lock(before, car.length, road.grip)
    car.curvature += world.steer_response * (clamp(car.wanted_curvature, -lock, lock) - car.curvature)
    sideways = before * before * car.curvature
    traction = math.sqrt(max(0.0, road.grip * road.grip - sideways * sideways))
    wanted = clamp(car.wanted_acceleration, -traction, min(traction, FULL_THROTTLE))
    braking = wanted < min(0.0, car.acceleration)
    response = world.brake_response if braking else world.drive_response
    car.acceleration += response * (wanted - car.acceleration)

    car.speed = before + car.acceleration * step
    distance = 0.5 * (before + car.speed) * step
    if car.speed < 1e-4 and car.acceleration <= 0:  # brakes stop a car; they do not reverse it
        distance = 0.5 * before * min(step, before / max(1e-9, -car.acceleration))
        car.speed = car.acceleration = 0.0

    bend = curvature_at(section, car.s)
    stretch = 1 / max(0.1, 1 - bend * car.d)
    # Traffic pivots on its centre, as if each driver allowed for the swing of a long bonnet.
    slip = REAR_AXLE * car.length * car.curvature if car.mover == POLICY else 0.0
    road_turn = car.direction * bend * stretch
    sin, cos = sin_cos(car.yaw + slip + 0.5 * distance * (car.curvature - road_turn))
    car.s += car.direction * distance * cos * stretch
    car.d += car.direction * distance * sin
    car.yaw += distance * (car.curvature - road_turn * cos)
    car.vs = car.direction * car.speed * cos * stretch
    car.vd = car.direction * car.speed * sin
    if abs(car.yaw) + abs(car.curvature) < 1e-12:  # left to decay, they become denormal and slow
        car.yaw = car.curvature = 0.0


@inner
def cross_seam(road: Road, sections: Table, car: Actor) -> None:
    """`roll` took one section's curvature for the whole tick. Put its yaw right for the part past the end."""
    left, entered = sections[car.section], sections[find_section(road, sections, car.s, car.section)]
    car.yaw += pose_at(left, car.s, 0.0)[2] - pose_at(entered, car.s, 0.0)[2]


@inner
def place(road: Road, sections: Table, actor: Actor) -> None:
    """Bring everything that follows from (s, d, yaw) up to date."""
    actor.section = find_section(road, sections, actor.s, actor.section)
    x, y, heading = pose_at(sections[actor.section], actor.s, actor.d)
    actor.moved_x, actor.moved_y = x - actor.x, y - actor.y
    actor.x, actor.y = x, y
    heading += actor.yaw + (math.pi if actor.direction < 0 else 0.0)
    actor.heading, actor.turned = heading, heading - actor.heading
    sin, cos = sin_cos(actor.yaw)
    actor.half_s = 0.5 * (actor.length * abs(cos) + actor.width * abs(sin))
    actor.half_d = 0.5 * (actor.length * abs(sin) + actor.width * abs(cos))

    per_lane = road.side / road.lane_width
    here = actor.d * per_lane + road.lanes
    soon = here + clamp(SIGNALLED * actor.vd * per_lane, -0.5, 0.5)
    half = actor.half_d * abs(per_lane)
    actor.first_lane = max(0, math.floor(min(here, soon) - half))
    actor.last_lane = min(road.total_lanes - 1, math.floor(max(here, soon) + half))


@inner
def sort_along_road(world: World, actors: Table, order: Table) -> None:
    """Shell sort by station. The order barely changes in a tick, so after the first, one linear pass does."""
    stride = 3 if world.tick else world.actors + 3
    while stride > 1:
        stride = (stride + 1) // 3
        for rank in range(stride, world.actors):
            row, at = order[rank], rank
            while at >= stride and actors[order[at - stride]].s > actors[row].s:
                order[at] = order[at - stride]
                at -= stride
            order[at] = row
    for rank in range(world.actors):
        if order[rank] == EGO:
            world.ego_rank = rank
            break
