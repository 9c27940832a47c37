"""The lidar's raw scan: how far each ray goes before it meets something, and where it crosses a kerb."""

import math

import numpy as np

from passlane.simulator.chance import scramble
from passlane.simulator.jit import inner, kernel
from passlane.simulator.records import Table
from passlane.simulator.road import Road, find_section, pose_at, sight_at
from passlane.simulator.sensors.devices import MOUNT, Device, dice, noise_at
from passlane.simulator.state import EGO, Actor, World

RAYS = 120  # anticlockwise from straight ahead
_PITCH = 2 * math.pi / RAYS
_COS, _SIN = np.cos(_PITCH * np.arange(RAYS)), np.sin(_PITCH * np.arange(RAYS))


@kernel
def cast_rays(
    worlds: Table, roads: Table, sections: Table, actors: Table, reaches: Table, lidar: Table, ranges: Table
) -> None:
    """Fill `ranges`, [world, things and kerbs, ray], in m; infinite for none. `lidar` is one Device."""
    for w in range(len(worlds)):
        world, ego, things, kerbs = worlds[w], actors[w, EGO], ranges[w, 0], ranges[w, 1]
        things[:], kerbs[:] = math.inf, math.inf
        reach = min(reaches[w], sight_at(sections[w, ego.section], ego.s))
        for row in range(1, world.actors):
            other = actors[w, row]
            if abs(other.s - ego.s) < reach + ego.half_s + other.half_s and not other.walk.lying:
                _meet_box(ego, other, things)
        _meet_kerbs(roads[w], sections[w], ego, reach, kerbs)
        _spoil(world, lidar[0], reach, things, kerbs)


@inner
def _meet_box(ego: Actor, other: Actor, ranges: Table) -> None:
    facing = complex(math.cos(other.heading), math.sin(other.heading))
    centre, half = complex(other.x, other.y), 0.5 * complex(other.length, other.width)
    corners = half, -half.conjugate(), -half, half.conjugate()
    before = _from_lidar(ego, centre + facing * corners[3])
    for corner in corners:
        point = _from_lidar(ego, centre + facing * corner)
        _meet_line(before, point, ranges)
        before = point


@inner
def _meet_kerbs(road: Road, sections: Table, ego: Actor, reach: float, ranges: Table) -> None:
    for lanes in (-road.lanes, road.total_lanes - road.lanes):
        along, section, before = -reach - ego.length, ego.section, 0j
        for piece in range(1000):
            section = find_section(road, sections, ego.s + along, section)
            x, y, _ = pose_at(sections[section], ego.s + along, road.side * lanes * road.lane_width)
            point = _from_lidar(ego, complex(x, y))
            if piece > 0:
                _meet_line(before, point, ranges)
            if along > reach + ego.length:
                break
            before, along = point, along + max(3.0, 0.15 * abs(along))


@inner
def _from_lidar(ego: Actor, point: complex) -> complex:
    turn = complex(math.cos(ego.heading), -math.sin(ego.heading))
    return (point - complex(ego.x, ego.y)) * turn - MOUNT * ego.length


@inner
def _meet_line(a: complex, b: complex, ranges: Table) -> None:
    """Shorten the rays that cross a line between two points."""
    cross = a.real * b.imag - a.imag * b.real
    if cross < 0:
        a, b, cross = b, a, -cross
    start, end = math.atan2(a.imag, a.real), math.atan2(b.imag, b.real)
    end += 2 * math.pi * (end < start - 1e-6)
    for number in range(math.ceil(start / _PITCH), math.floor(end / _PITCH) + 1):
        ray = number % RAYS
        towards = _COS[ray] * (b - a).imag - _SIN[ray] * (b - a).real
        if towards > 0:
            ranges[ray] = min(ranges[ray], cross / towards)


@inner
def _spoil(world: World, lidar: Device, reach: float, things: Table, kerbs: Table) -> None:
    """The dice depend on the world and the tick alone, so looking at the rays changes nothing."""
    key = scramble(scramble(~world.key, np.uint64(0)), np.uint64(world.tick))
    for ray in range(RAYS):
        luck, thing_error, kerb_error, _ = dice(scramble(key, np.uint64(ray)))
        thing, kerb, echoes = things[ray], kerbs[ray], luck >= lidar.misses
        things[ray] = kerbs[ray] = math.inf
        if echoes and thing < reach:
            things[ray] = max(0.0, thing + thing_error * noise_at(lidar, thing)[0])
        if echoes and kerb < min(thing, reach):
            kerbs[ray] = max(0.0, kerb + kerb_error * noise_at(lidar, kerb)[0])
