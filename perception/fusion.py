"""From nameless detections to beliefs about who is where. Positions are the map's: s, and d to the left."""

import math

from passlane.perception.motion import Motion, begin, measure_position, measure_speed, predict
from passlane.simulator.jit import inner
from passlane.simulator.records import Record, Table
from passlane.simulator.sensors.conditions import CAMERA, LIDAR
from passlane.simulator.sensors.detections import Detection
from passlane.simulator.sensors.devices import Device, noise_at
from passlane.simulator.state import CYCLIST, NOBODY, OBSTACLE, PARKED, PEDESTRIAN

GATE = 22.0  # squared standard deviations within which a detection may belong to a belief
SLACK_S, SLACK_D, SLACK_RATE = 0.6, 0.2, 3.0  # m, m and m/s added to those deviations, for manoeuvres
UNPROVEN = 5.0  # what a match costs more if the belief is not confirmed
TAILS = 6  # degrees of freedom of the errors by which matches are ranked
CORROBORATED = 3.0  # and less, if another sensor has just seen it
STRIDE = 0.3  # m; a person who seems to move farther in one scan has been mixed up with another
LEAP = 0.5  # m, and
LEAP_RATE = 2.5  # m/s from what is expected, that a sensor must report twice to be believed
CLOSE = 0.7  # m within which one person may be taken for another
PINNED = 0.35  # s after a lidar return in which the coarser sensors cannot overrule it
FADING = 2.5  # s in which an acceleration that is out of sight is expected to die away
FADING_ASIDE = 1.0  # s


class Belief(Record):
    along: Motion
    across: Motion
    half_s: float  # m
    half_d: float  # m
    age: float  # s
    unseen: float  # s
    unpinned: float  # s since the lidar saw it
    missed: float  # scans in a row in which it should have been seen
    hits: int
    founder: int  # the sensor that first saw it
    repeated: bool  # that one has seen it again
    doubted: int  # a bit for each sensor whose detection in the last scan was not believed
    kind: int
    facing: int
    signal: int
    serial: int  # 0 until it is confirmed
    drifting: bool  # its sideways speed has been found significant
    crowded: bool  # a person with another close by
    claim: int  # the detection that it is matched with
    cost: float  # of that match


class Tracker(Record):
    beliefs: int  # rows in use, in order of s
    room: int  # the most that it keeps
    serials: int
    s: float  # m, where it takes the sensors to be
    d: float  # m
    limit: float  # m/s, the speed limit here


@inner
def age_beliefs(tracker: Tracker, beliefs: Table, elapsed: float) -> None:
    kept, kept_aside = math.exp(-elapsed / FADING), math.exp(-elapsed / FADING_ASIDE)
    for row in range(tracker.beliefs):
        belief = beliefs[row]
        along, across = belief.along, belief.across
        person, fixture = belief.kind == PEDESTRIAN, belief.kind == PARKED or belief.kind == OBSTACLE
        wander = 0.0 if person else 0.01 if fixture else 1.0
        predict(
            along, elapsed, kept if belief.unseen > 0 else 1.0, _fickleness(along) * person, 0.25 * wander
        )
        if person or belief.unseen < 1.0:
            predict(across, elapsed, kept_aside, _fickleness(across) * person, 0.1 * wander)
        else:  # out of sight, a vehicle is taken to keep to its line
            across.v = across.a = 0.0
        if along.v * belief.facing < 0:  # nobody reverses
            along.v = along.a = 0.0
        belief.age += elapsed
        belief.unseen += elapsed
        belief.unpinned += elapsed
        belief.crowded = False
        for before in range(row - 1 if person else -1, -1, -1):
            other = beliefs[before]
            if along.p - other.along.p > CLOSE:
                break
            if other.kind == PEDESTRIAN and abs(across.p - other.across.p) < CLOSE:
                belief.crowded = other.crowded = True


@inner
def _fickleness(walk: Motion) -> float:
    """The variance that a person's speed gains in a second. Somebody on the move may stop or turn."""
    return 0.04 + 0.2 * min(walk.v * walk.v, 1.0)


@inner
def fuse(
    tracker: Tracker, beliefs: Table, sensor: int, device: Device, detections: Table, count: int
) -> None:
    """Match one scan to the beliefs, best pairs first. What is left over starts new ones."""
    known = tracker.beliefs
    for row in range(known):
        beliefs[row].claim, beliefs[row].cost = NOBODY, math.inf
    for number in range(count):
        suitor = number
        while suitor != NOBODY:
            row, cost = _best_match(tracker, beliefs, known, device, detections[suitor])
            if row == NOBODY:
                _suspect(tracker, beliefs, detections[suitor], suitor)
                break
            ousted = beliefs[row].claim
            beliefs[row].claim, beliefs[row].cost = suitor, cost
            suitor = ousted
    for row in range(tracker.beliefs):
        belief = beliefs[row]
        if belief.claim == NOBODY:
            belief.doubted &= ~(1 << sensor)
        elif _is_credible(tracker, belief, sensor, device, detections[belief.claim]):
            _absorb(tracker, belief, sensor, device, detections[belief.claim])


@inner
def _noise(tracker: Tracker, belief: Belief, device: Device) -> tuple[float, float]:
    """By the believed range: by the measured one, a reading that is too short would count for more."""
    s, d = belief.along.p - tracker.s, belief.across.p - tracker.d
    sigma_s, sigma_d = noise_at(device, math.sqrt(s * s + d * d))
    return sigma_s * sigma_s, sigma_d * sigma_d


@inner
def _best_match(
    tracker: Tracker, beliefs: Table, known: int, device: Device, seen: Detection
) -> tuple[int, float]:
    best, least = NOBODY, math.inf
    s, d = tracker.s + seen.s, tracker.d + seen.d
    widest_s, widest_d = noise_at(device, 1.6 * (abs(seen.s) + abs(seen.d)))
    widest_s, widest_d = widest_s * widest_s + SLACK_S**2, widest_d * widest_d + SLACK_D**2
    for row in range(known):
        belief = beliefs[row]
        along, across = belief.along, belief.across
        off_s, off_d = (s - along.p + device.latency * along.v) ** 2, (d - across.p) ** 2
        near = (off_s < GATE * (along.pp + widest_s)) & (off_d < GATE * (across.pp + widest_d))
        if not (near & (belief.kind == seen.kind) & (belief.facing == seen.facing)):
            continue
        noise_s, noise_d = _noise(tracker, belief, device)
        spread_s = along.pp + noise_s + (SLACK_D if seen.kind == PEDESTRIAN else SLACK_S) ** 2
        spread_d = across.pp + noise_d + SLACK_D**2
        cost = off_s / spread_s + off_d / spread_d
        if device.rate > 0:
            cost += (seen.rate - along.v * seen.along - across.v * seen.across) ** 2 / (
                along.vv + SLACK_RATE**2
            )
        if cost < GATE:
            # The slack lets it in, but among neighbours the exact fit decides.
            exact_s, exact_d = along.pp + noise_s, across.pp + noise_d
            misfit = 1 + (off_s / exact_s + off_d / exact_d) / TAILS
            cost += math.log(exact_s * exact_d * misfit**TAILS) + UNPROVEN * (belief.serial == 0)
            cost -= CORROBORATED * (belief.unseen == 0)
            if cost < min(least, belief.cost):
                best, least = row, cost
    return best, least


@inner
def _suspect(tracker: Tracker, beliefs: Table, seen: Detection, number: int) -> None:
    """Until its speed is measured, a vehicle is taken to go the way that it faces, at the limit."""
    if tracker.beliefs == tracker.room:
        return
    belief = beliefs[tracker.beliefs]
    tracker.beliefs += 1
    speed, sigma, sigma_aside, sigma_a = tracker.limit, 4.0 + 0.2 * tracker.limit, 0.4, 1.0
    if seen.kind == PEDESTRIAN:
        speed, sigma, sigma_aside, sigma_a = 0.0, 1.2, 2.0, 0.0
    elif seen.kind == PARKED or seen.kind == OBSTACLE:
        speed, sigma, sigma_aside, sigma_a = 0.0, 0.3, 0.05, 0.1
    elif seen.kind == CYCLIST:
        speed, sigma = 5.0, 3.0
    begin(belief.along, tracker.s + seen.s, seen.facing * speed, sigma, sigma_a)
    begin(belief.across, tracker.d + seen.d, 0.0, sigma_aside, 0.3 * sigma_a)
    belief.kind, belief.facing, belief.claim = seen.kind, seen.facing, number
    belief.age, belief.unseen, belief.unpinned, belief.drifting = 0.0, 0.0, math.inf, False
    belief.crowded = False
    belief.hits = belief.serial = belief.signal = belief.doubted = 0


@inner
def _is_credible(tracker: Tracker, belief: Belief, sensor: int, device: Device, seen: Detection) -> bool:
    """A false alarm that happens to fall near a belief must not drag it away."""
    along, across = belief.along, belief.across
    noise_s, noise_d = _noise(tracker, belief, device)
    off_s = tracker.s + seen.s - along.p + device.latency * along.v
    off_d = tracker.d + seen.d - across.p + device.latency * across.v
    odd = off_s * off_s > LEAP * LEAP + GATE * noise_s or off_d * off_d > STRIDE * STRIDE + GATE * noise_d
    if belief.crowded:
        odd |= max(off_s * off_s / (along.pp + noise_s), off_d * off_d / (across.pp + noise_d)) > 0.5 * GATE
    odd |= device.rate > 0 and abs(seen.rate - along.v * seen.along - across.v * seen.across) > LEAP_RATE
    # A new belief's speed is a guess, so where it turns up next says nothing against it.
    odd &= belief.hits > 0 and (belief.serial != 0 or device.rate > 0)
    bit = 1 << sensor
    credible = not odd or belief.doubted & bit != 0
    belief.doubted = belief.doubted | bit if odd else belief.doubted & ~bit
    return credible


@inner
def _absorb(tracker: Tracker, belief: Belief, sensor: int, device: Device, seen: Detection) -> None:
    noise_s, noise_d = _noise(tracker, belief, device)
    person, trusted = belief.kind == PEDESTRIAN, sensor == LIDAR or belief.unpinned > PINNED
    followed = sensor == LIDAR and belief.unseen < 0.25 and not belief.crowded
    stride = math.inf if not person else STRIDE if followed else 0.0
    measure_position(belief.along, tracker.s + seen.s, noise_s, device.latency, stride, trusted)
    measure_position(belief.across, tracker.d + seen.d, noise_d, device.latency, stride, trusted)
    if device.rate > 0 and abs(seen.along) > 0.5:
        speed = (seen.rate - seen.across * belief.across.v) / seen.along
        variance = (device.rate**2 + seen.across**2 * belief.across.vv) / seen.along**2
        measure_speed(belief.along, speed, variance, device.latency, trusted or not person)
    belief.half_s, belief.half_d = seen.half_s, seen.half_d
    belief.unseen, belief.missed = 0.0, 0.0
    if belief.hits == 0:
        belief.founder, belief.repeated = sensor, False
    elif sensor == belief.founder:
        belief.repeated = True
    belief.hits += 1
    if sensor == LIDAR:
        belief.unpinned = 0.0
    elif sensor == CAMERA:
        belief.signal = seen.signal
