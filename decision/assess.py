"""The first half of a decision: build the scene model, ask the driver model, and check every guard."""

import math

from passlane.decision.config import Config
from passlane.decision.features import FEATURES, describe_chance
from passlane.decision.guards import GUARDS, check_all
from passlane.decision.mind import EMERGENCY, PULL_OUT, Mind, Scene
from passlane.decision.rbf.network import evaluate
from passlane.decision.scene.crossing import give_way
from passlane.decision.scene.intents import read_intents
from passlane.decision.scene.lanes import survey_lanes
from passlane.decision.scene.passing import plan_pass
from passlane.decision.scene.path import scan_path
from passlane.decision.scene.surroundings import read_map
from passlane.decision.scene.unseen import edge_out, slow_for_cover, slow_for_people
from passlane.perception.tracks import Senses
from passlane.simulator.jit import inner, kernel
from passlane.simulator.records import Table
from passlane.simulator.state import NOBODY

BLOCKING = 1.5  # m/s; what is slower is an obstruction, which every driver wants to get round
DESPERATE = 1.0  # s to spare in an abort, below which comfort no longer counts
SHAKEN_OFF = 10.0  # m of lead over a follower, from which it need flee no more
STRAIGHT = 0.3  # m/s, and m/s², sideways
SUPPLIED = len(FEATURES)
AT_MOST = sum(guard.at_most << number for number, guard in enumerate(GUARDS))


@kernel
def assess(
    roads: Table,
    sections: Table,
    senses: Table,
    tracks: Table,
    minds: Table,
    scenes: Table,
    beliefs: Table,
    features: Table,
    checks: Table,
    configs: Table,
    network: Table,
    inputs: Table,
) -> None:
    """`inputs` gives the feature that each of the network's inputs takes."""
    config = configs[0]
    for w in range(len(senses)):
        road, me, mind, scene = roads[w], senses[w], minds[w], scenes[w]
        if not me.running or me.idle or (mind.acted and mind.decided == me.time):
            continue
        read_map(road, sections[w], me, mind, scene, config)
        read_intents(road, me, tracks[w], beliefs[w])
        survey_lanes(road, me, tracks[w], mind, scene, config)
        plan_pass(road, sections[w], me, tracks[w], mind, scene, config)
        scan_path(road, sections[w], me, tracks[w], mind, scene, config)
        give_way(road, sections[w], me, tracks[w], scene, config)
        slow_for_cover(road, me, tracks[w], mind, scene, config)
        slow_for_people(road, me, tracks[w], mind, scene, config)
        edge_out(road, me, tracks[w], mind, scene, config)
        _ask_driver(me, tracks[w], mind, scene, features[w], network, inputs)
        _watch_behind(me, mind, scene)
        _watch_for_danger(me, mind, scene, config)
        holding = 0
        for number, (has, needs) in enumerate(check_all(road, me, mind, scene, config)):
            checks[w, number, 0], checks[w, number, 1] = has, needs
            holding |= (has <= needs if AT_MOST >> number & 1 else has >= needs) << number
        mind.holding = holding


@inner
def _ask_driver(
    me: Senses, tracks: Table, mind: Mind, scene: Scene, features: Table, network: Table, inputs: Table
) -> None:
    if mind.behaviour >= PULL_OUT:  # the wish that began the manoeuvre stands
        return
    scene.probability, scene.familiarity = math.nan, math.inf
    if mind.leader == NOBODY or scene.passing_lanes == 0:
        return
    describe_chance(me, tracks, mind, scene, features)
    if scene.leader_speed < BLOCKING:
        scene.probability = 1.0
        return
    for number in range(len(inputs)):
        features[SUPPLIED + number] = features[inputs[number]]
    scene.probability, scene.familiarity = evaluate(network, features[SUPPLIED:])


@inner
def _watch_behind(me: Senses, mind: Mind, scene: Scene) -> None:
    # A swerve that is begun must be caught again, which gentle steering could not do within the lane.
    unfinished = scene.lead_left < SHAKEN_OFF or max(abs(me.vy), abs(mind.drive.sideways)) > STRAIGHT
    mind.fleeing = scene.lead_left <= 0 or (mind.fleeing and unfinished)


@inner
def _watch_for_danger(me: Senses, mind: Mind, scene: Scene, config: Config) -> None:
    """Sound the collision warning, which comes at a lower threat than emergency braking does."""
    # Braking in a follower's path is only to make room. Where there is some, the swerve is the way out.
    shut_out = mind.fleeing and scene.beside_home.has < scene.beside_home.needs
    trapped = (scene.abort_spare < DESPERATE or shut_out) and scene.abort_cost < scene.pass_cost
    if scene.astray and trapped and me.speed > scene.abort_speed + 3.0:
        scene.threat = scene.urgency = max(scene.threat, 2 * scene.max_braking)
    alarming = scene.max_braking * min(1.0, config.warning_braking / config.max_braking)
    warns = mind.fleeing or scene.threat >= alarming
    # Braking that could not be eased off before it stopped is still part of the emergency.
    settled = not warns and -me.acceleration < min(
        config.braking, 0.3 + math.sqrt(0.6 * config.jerk * me.speed)
    )
    mind.calm_time = mind.calm_time + me.step if settled else 0.0
    warns = warns or (mind.warning and mind.behaviour == EMERGENCY)
    mind.warnings += warns and not mind.warning
    mind.warning = warns
