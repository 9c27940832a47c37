"""Builders for the small inline scenarios that most tests use."""

import json

import passlane
from passlane.scenarios.describe.scenario import Scenario
from passlane.simulator.documents import parse_document

ONE_LANE = {"length": 5000, "speed_limit": 25}
TWO_WAY = ONE_LANE | {"oncoming_lanes": 1}


def scenario(**keys):
    """A scenario from the keys of a file. Anything that takes a name or a path takes this too."""
    keys = {"road": ONE_LANE, "ego": {"s": 50, "speed": 20}} | keys
    return Scenario(parse_document(json.dumps(keys), "inline.yaml"))


def drive(policy="default", seed=0, options=None, **keys):
    """Run an inline scenario. `options` are further arguments of passlane.run."""
    return passlane.run(scenario(**keys), seed=seed, policy=policy, **(options or {}))


def scripted(name, s, speed=0, **keys):
    return {"name": name, "s": s, "speed": speed, "driver": "scripted"} | keys


def rows(result, name="ego"):
    return result.trace[result.trace["name"] == name]


def states(result):
    return ["cruise", *(transition.destination for transition in result.transitions)]
