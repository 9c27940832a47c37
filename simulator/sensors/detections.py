"""One scan of one sensor: late, noisy, with some things missed and some made up, and nobody named."""

import math

from passlane.simulator.jit import inner
from passlane.simulator.records import Record, Table
from passlane.simulator.road import Road, clamp
from passlane.simulator.sensors.devices import Device, Reach, Rig, noise_at, roll_dice
from passlane.simulator.state import EGO, KINDS, PEDESTRIAN, SIZES

GLIMPSE = 0.3  # the share of a thing in view below which it is missed more often
HARDEST = 10.0  # m/s²; a script's jump in speed is no acceleration
KIND_COUNT = len(KINDS)


class Detection(Record):
    s: float  # m along the road from the sensors
    d: float  # m to their left
    rate: float  # m/s over the ground along the line of sight
    along: float  # the share of that line that runs along the road
    across: float
    half_s: float  # m
    half_d: float  # m
    kind: int
    facing: int  # +1 with the ego, -1 against it, 0 for a person
    signal: int


@inner
def note_who_is_in_view(rig: Rig, silhouettes: Table, last_in_view: Table) -> None:
    """A scan shows the past, so it cannot show what has only just come into view."""
    for number in range(rig.silhouettes):
        thing = silhouettes[number]
        if thing.shown > 0:
            thing.shown *= last_in_view[thing.row] == rig.scans
            last_in_view[thing.row] = rig.scans + 1
    rig.scans += 1


@inner
def detect(
    road: Road,
    actors: Table,
    silhouettes: Table,
    device: Device,
    reach: Reach,
    ago: float,
    rig: Rig,
    detections: Table,
) -> int:
    """Fill in what a scan delivered `ago` seconds back holds, and return how many that is."""
    count, age, eye = 0, ago + device.latency, rig.s - ago * actors[EGO].vs
    for number in range(rig.silhouettes):
        thing = silhouettes[number]
        if thing.shown == 0 or (abs(thing.ahead) if device.rear else thing.ahead) < device.cone - 1e-9:
            continue
        actor = actors[thing.row]
        person = actor.kind == PEDESTRIAN
        limit = reach.vehicles if not person else reach.lying if actor.walk.lying else reach.people
        if max(0.0, thing.distance - thing.half_s) >= limit:
            continue
        luck, error_s, error_d, error_rate = roll_dice(rig)
        if luck < device.misses + max(0.0, GLIMPSE - thing.shown):
            continue
        gained = (
            0.0 if person else actor.direction * clamp(actor.acceleration, -HARDEST, HARDEST) * device.latency
        )
        s = actor.s - age * actor.vs + 0.5 * device.latency * gained - eye
        d = actor.d - age * actor.vd - rig.d
        sigma_s, sigma_d = noise_at(device, math.sqrt(s * s + d * d))
        out = detections[count]
        out.s, out.d = s + sigma_s * error_s, d + sigma_d * error_d
        out.rate = (actor.vs - gained) * thing.along + actor.vd * thing.across + device.rate * error_rate
        out.along, out.across, out.half_s, out.half_d = thing.along, thing.across, actor.half_s, actor.half_d
        out.kind, out.facing, out.signal = actor.kind, 0 if person else actor.direction, actor.signal
        count += 1
    luck, _, aside, error_rate = roll_dice(rig)
    if luck < device.false_alarms and reach.vehicles > 0:
        out, where = detections[count], roll_dice(rig)[0]
        out.kind = int(KIND_COUNT * luck / device.false_alarms)
        person = out.kind == PEDESTRIAN
        out.s = where * min(rig.sight, reach.people if person else reach.vehicles)
        out.d, out.rate, out.along, out.across = aside * road.lane_width, device.rate * error_rate, 1.0, 0.0
        out.half_s, out.half_d = 0.5 * SIZES[out.kind][0], 0.5 * SIZES[out.kind][1]
        out.facing, out.signal = 0 if person else 1, 0
        count += 1
    return count
