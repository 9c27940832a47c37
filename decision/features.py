"""What the car can tell a driver model about a chance to overtake."""

from passlane.decision.mind import Mind, Scene
from passlane.perception.tracks import Senses
from passlane.simulator.jit import inner
from passlane.simulator.records import Table

# Names and units, in the order that describe_chance writes them.
FEATURES = {
    "speed": "m/s",
    "speed_loss": "m/s",
    "leader_gap": "m",
    "leader_length": "m",
    "following_time": "s",
    "oncoming_gap": "s",
    "sight_distance": "m",
}
HORIZON = 30.0  # s; an oncoming vehicle farther off is as good as none
PATIENCE = 60.0  # s; following for longer changes nothing more


@inner
def describe_chance(me: Senses, tracks: Table, mind: Mind, scene: Scene, features: Table) -> None:
    features[0] = me.speed
    features[1] = scene.free_speed - scene.leader_speed
    features[2] = scene.leader_gap
    features[3] = 2 * tracks[scene.leader].half_x
    features[4] = min(mind.following_time, PATIENCE)
    features[5] = scene.oncoming_next
    features[6] = me.sight
