"""The scene's third level: who means to cut in or to cross."""

import math

from passlane.perception.tracks import Senses, Track
from passlane.simulator.jit import inner
from passlane.simulator.records import Table
from passlane.simulator.road import Road
from passlane.simulator.state import PEDESTRIAN

DRIFT = 0.09  # m/s sideways that shows a vehicle to be leaving its line
SWINGING = 0.8  # m/s² sideways, which is more than keeping a lane takes
STEPPING = 0.15  # m/s sideways that shows a person to be crossing
SIGNALLED_SPEED = 1.0  # m/s sideways that is expected of a vehicle which indicates
CROSSING_TIME = 8.0  # s for which a person is expected to go on crossing


@inner
def read_intents(road: Road, me: Senses, tracks: Table) -> None:
    """Widen each track to the offsets that it is expected to cover."""
    for row in range(me.tracks):
        track = tracks[row]
        drift = expected_drift(track)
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
def expected_drift(track: Track) -> float:
    """The sideways speed to reckon with. A lane change starts slowly, so an indicator counts for more."""
    if track.kind == PEDESTRIAN:
        return track.vy if abs(track.vy) > STEPPING else 0.0
    if track.signal != 0 and track.signal * track.vy >= 0:
        return track.signal * max(abs(track.vy), SIGNALLED_SPEED)
    return track.vy if abs(track.vy) > DRIFT else 0.0
