"""The scene's third level: who means to cut in or to cross."""

import math

from passlane.decision.mind import Belief
from passlane.perception.forecast.switching import FIRST_MODES, update_modes
from passlane.perception.tracks import Senses, Track
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road, beyond_kerb
from passlane.simulator.state import PEDESTRIAN

DRIFT = 0.09  # m/s sideways that shows a vehicle to be leaving its line
SWINGING = 0.8  # m/s² sideways, which is more than keeping a lane takes
STEPPING = 0.15  # m/s sideways that shows a person to be crossing
CROSSING = 0.3  # the probability from which somebody is treated as crossing
ONE_SCAN = 0.095  # s
FORGOTTEN = 2.0  # s
SIGNALLED_SPEED = 1.0  # m/s sideways that is expected of a vehicle which indicates
CROSSING_TIME = 8.0  # s for which a person is expected to go on crossing


@inner
def read_intents(road: Road, me: Senses, tracks: Table, beliefs: Table) -> None:
    """Widen each track to the offsets that it is expected to cover.

    With no room for `beliefs`, another predictor has already set each person's drift.
    """
    for row in range(me.tracks):
        track = tracks[row]
        if track.kind != PEDESTRIAN:
            track.drift = _vehicle_drift(track)
        elif len(beliefs):
            track.drift = _person_drift(road, me, track, beliefs[track.serial % len(beliefs)])
        elif abs(track.drift) < STEPPING:
            track.drift = 0.0
        drift = track.drift
        shift = drift * CROSSING_TIME
        if drift != 0 and track.kind != PEDESTRIAN:
            # A vehicle is expected to go on to the next lane centre that it comes to.
            way = math.copysign(1.0, drift)
            across = way * track.y / road.lane_width - 0.5  # in lanes; whole at a lane's centre
            lanes = math.ceil(across + 0.001) - across
            # Unless it is nearly there and still gathering sideways speed: then it is passing through.
            lanes += lanes < 0.35 and way * track.ay > SWINGING and abs(track.vy) > 2 * DRIFT
            shift = way * lanes * road.lane_width
        track.low_y = track.y - track.half_y + min(0.0, shift)
        track.high_y = track.y + track.half_y + max(0.0, shift)


@inner
def _vehicle_drift(track: Track) -> float:
    """A lane change starts slowly, so an indicator counts for more than the sideways speed so far."""
    if track.signal != 0 and track.signal * track.vy >= 0:
        return track.signal * max(abs(track.vy), SIGNALLED_SPEED)
    return track.vy if abs(track.vy) > DRIFT else 0.0


@inner
def _person_drift(road: Road, me: Senses, person: Track, belief: Belief) -> float:
    """By the switching model: their sideways speed counts once they are likely to be crossing."""
    if belief.serial != person.serial or not 0 < me.time - belief.time < FORGOTTEN:
        belief.serial, belief.vy, belief.reversed = person.serial, 0.0, -math.inf
        belief.walk, belief.stand, belief.cross = FIRST_MODES
    # Nobody turns round between two scans. A track that does has been confused with a neighbour's.
    if person.sigma_vx > 0 and person.vy * belief.vy < 0:
        belief.reversed = me.time
    belief.vy = person.vy
    if me.time - belief.reversed < ONE_SCAN:
        belief.time = me.time
        return 0.0
    across = person.y + road.lanes * road.lane_width
    inwards = math.copysign(1.0, 0.5 * road.total_lanes * road.lane_width - across)
    kerb = beyond_kerb(road, road.side * person.y)
    arrival = person.x / max(me.speed, 0.01) if person.x > 0 else math.inf
    belief.time = me.time
    belief.walk, belief.stand, belief.cross = update_modes(
        belief.walk,
        belief.stand,
        belief.cross,
        person.vx,
        inwards * person.vy,
        kerb,
        arrival,
        person.sigma_vx,
        me.step,
    )
    # A step that is plainly measured is believed at once, however unlikely it was.
    return person.vy if belief.cross > CROSSING or abs(person.vy) > STEPPING + 2 * person.sigma_vx else 0.0
