"""Which beliefs are confirmed, carried on or given up, and what the ego is told of them."""

import math

from passlane.perception.fusion import Belief, Tracker
from passlane.perception.motion import lean
from passlane.perception.tracks import Senses, Track
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road, clamp, find_section
from passlane.simulator.sensors.detections import HARDEST
from passlane.simulator.sensors.devices import Rig
from passlane.simulator.sensors.sightlines import HEIGHTS, is_hidden
from passlane.simulator.state import PEDESTRIAN, World

PROOF = 4  # detections that confirm a belief
TRIAL = 0.25  # s within which the sensor that began it must see it again
PATIENCE = 5  # scans in plain view that may miss a confirmed belief
HALF_SEEN = 0.25  # of a miss, when its likeliest place is in view and empty
MEMORY = 4.0  # s for which something hidden is carried on
MEMORY_ONCOMING = 25.0  # s
SIGNIFICANT = 3.0  # standard deviations from which a speed or an acceleration is reported
SETTLED = 1.0  # s of age, before which it takes one more
CREEP = 2.0  # m/s; a vehicle believed to be faster is never reported as standing


@inner
def review(
    world: World, road: Road, sections: Table, rig: Rig, silhouettes: Table, tracker: Tracker, beliefs: Table
) -> None:
    """After a scan. The row past the tracker's room is spare, for sorting."""
    kept = 0
    for row in range(tracker.beliefs):
        belief = beliefs[row]
        if not belief.repeated and belief.age > TRIAL:
            continue
        if belief.unseen > 0:
            if belief.serial == 0 or not _may_be_hidden(world, road, sections, rig, silhouettes, belief):
                belief.missed += 1
            if belief.missed >= (PATIENCE if belief.serial else 2) or _is_displaced(tracker, beliefs, row):
                continue
        elif belief.serial == 0 and belief.hits >= PROOF and belief.repeated:
            tracker.serials += 1
            belief.serial = tracker.serials
        place = kept
        while place > 0 and beliefs[place - 1].along.p > belief.along.p:
            place -= 1
        if place != row:
            beliefs[tracker.room] = beliefs[row]
            for later in range(kept, place, -1):
                beliefs[later] = beliefs[later - 1]
            beliefs[place] = beliefs[tracker.room]
        kept += 1
    tracker.beliefs = kept


@inner
def _may_be_hidden(
    world: World, road: Road, sections: Table, rig: Rig, silhouettes: Table, belief: Belief
) -> bool:
    """An oncoming vehicle is kept for as long as any place where it may be is hidden, and moved there."""
    oncoming = belief.facing < 0
    doubt = 2 * math.sqrt(belief.along.pp) if oncoming else 0.0
    if belief.unseen > (MEMORY_ONCOMING if oncoming and belief.along.p + doubt > rig.s else MEMORY):
        return False
    for number in range(3 if oncoming else 1):
        way = (0.0, 1.0, -1.0)[number]
        s = belief.along.p + way * doubt
        section = sections[find_section(road, sections, s, rig.section)]
        if is_hidden(world, section, rig, silhouettes, s, belief.across.p, HEIGHTS[belief.kind]):
            if way != 0 and belief.unseen > 0.5 * SETTLED:
                lean(belief.along, way)
                belief.missed += HALF_SEEN
            return True
    return False


@inner
def _is_displaced(tracker: Tracker, beliefs: Table, row: int) -> bool:
    """Whether something that has just been seen, and is placed more exactly, stands where it should be."""
    belief = beliefs[row]
    for number in range(max(0, row - 3), min(tracker.beliefs, row + 4)):
        other = beliefs[number]
        if (
            other.unseen == 0
            and other.serial != 0
            and other.facing == belief.facing
            and other.along.pp < min(belief.along.pp, 1.0)
            and abs(other.along.p - belief.along.p) < 0.7 * (other.half_s + belief.half_s)
            and abs(other.across.p - belief.across.p) < 0.7 * (other.half_d + belief.half_d)
        ):
            return True
    return False


@inner
def report(road: Road, tracker: Tracker, beliefs: Table, since: float, me: Senses, tracks: Table) -> None:
    """The confirmed beliefs as tracks, `since` seconds after the last scan."""
    me.tracks = 0
    for row in range(tracker.beliefs):
        if beliefs[row].serial != 0:
            _describe(road, beliefs[row], since, me, tracks[me.tracks])
            if me.tracks > 0:  # between scans, one may have drawn just ahead of the next
                tracks[me.tracks].x = max(tracks[me.tracks].x, tracks[me.tracks - 1].x)
            me.tracks += 1


@inner
def _describe(road: Road, belief: Belief, since: float, me: Senses, track: Track) -> None:
    """Noise must not read as a lane change or a step off the kerb, so what may be noise is reported as 0."""
    along, across = belief.along, belief.across
    bar = (SIGNIFICANT + (belief.age < SETTLED)) ** 2
    track.x, track.y = along.p + since * along.v - me.s, road.side * (across.p + since * across.v)
    moving = along.v**2 > bar * along.vv or (belief.kind != PEDESTRIAN and abs(along.v) > CREEP)
    track.vx = along.v if moving and along.v * belief.facing >= 0 else 0.0
    if belief.unseen == 0:
        belief.drifting = across.v**2 > (0.4 if belief.drifting else 1.0) * bar * across.vv
    track.vy = road.side * across.v if belief.drifting else 0.0
    changing = track.vx != 0 and along.a**2 > 0.5 * bar * along.aa
    track.ax = clamp(along.a, -HARDEST, HARDEST) if changing else 0.0
    track.ay = road.side * across.a if belief.drifting and across.a**2 > 0.5 * bar * across.aa else 0.0
    track.half_x, track.half_y = belief.half_s, belief.half_d
    track.kind, track.serial = belief.kind, belief.serial
    # Only the camera reads an indicator, and it does not see what is beside or behind.
    track.signal = int(road.side) * belief.signal if track.x > me.half_x and belief.unseen < SETTLED else 0
    track.sigma_x, track.sigma_vx = math.sqrt(along.pp), math.sqrt(along.vv)
    track.unseen = belief.unseen + since
