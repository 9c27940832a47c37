import json
import os
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from passlane import InputError
from passlane.scenarios.describe.json_schema import SHIPPED, schema_text
from passlane.scenarios.describe.scenario import Scenario
from passlane.simulator.documents import parse_document

ROOT = Path(__file__).parents[1]
SCHEMA = json.loads(schema_text())
BASE = {"road": "{length: 1000}", "ego": "{}", "vehicles": "[{name: a, s: 50}]"}


def complaints(text):
    return [error.message for error in Draft7Validator(SCHEMA).iter_errors(yaml.safe_load(text))]


def examples(page):
    blocks = re.findall(r"^```yaml\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [block for block in blocks if re.search("^road:", block, re.M)]


def scenario(**sections):
    return "".join(f"{key}: {value}\n" for key, value in (BASE | sections).items())


def test_the_shipped_schema_is_current_and_valid():
    assert SHIPPED.read_text("utf-8") == schema_text(), "it is stale: run scripts/generate_schema.py"
    Draft7Validator.check_schema(SCHEMA)


def test_every_key_is_described():
    def undescribed(node):
        for key, each in node.get("properties", {}).items():
            if key not in ("min", "max"):
                yield from [key] * (not each.get("description")) + list(undescribed(each))
        if isinstance(node.get("items"), dict):
            yield from undescribed(node["items"])

    assert list(undescribed(SCHEMA)) == []


def test_it_accepts_every_shipped_and_documented_scenario():
    files = [*ROOT.glob("scenarios/**/*.yaml"), ROOT / "assets/starter/scenario.yaml"]
    texts = [file.read_text("utf-8") for file in files]
    texts += examples(ROOT / "docs/scenarios.md")
    assert len(texts) > 60
    assert [complaint for text in texts for complaint in complaints(text)] == []


def test_it_accepts_the_contracts_example():
    contract = Path(os.environ.get("PASSLANE_DATA", "data")).parent / "CONTRACT.md"
    if not contract.is_file():
        pytest.skip("CONTRACT.md lies beside the data, and PASSLANE_DATA does not lead there")
    assert [complaints(text) for text in examples(contract)] == [[]]


@pytest.mark.parametrize(
    "sections",
    [
        {"ego": "", "name": "7", "traffic": "", "known_failure": "true"},
        {"road": "{segments: [1 km, {length: 50, radius: -2e2}]}"},
        {"road": "{length: 500, speed_signs: [[10, 30 mph]], traffic_lights: [90]}"},
        {"pedestrians": "[{s: 5, d: -5, goal: [5, 5 m]}]", "ego": "{speed: 50km/h, lane: }"},
        {"events": "[{when: {time: 1 min}, actor: a, speed: {to: 0, rate: 2 m/s^2}, change_lane: 1}]"},
        {
            "parameters": "{r: {length: 99}, k: {values: [bus, van]}}",
            "road": "$r",
            "vehicles": "[{s: 50, kind: $k}]",
        },
        {
            "parameters": "{n: {grid: {from: 1, to: 2, step: 1}}}",
            "expect": "{overtakes: {min: $n}, min_ttc: null}",
        },
        {"expect": "{ended_by: [duration, road_end], states: follow, min_speed: 5 km/h}"},
    ],
)
def test_it_accepts_the_shorthands_that_the_loader_does(sections):
    Scenario(parse_document(text := scenario(**sections), "test"))
    assert complaints(text) == []


@pytest.mark.parametrize(
    ("sections", "culprit"),
    [
        ({"vehicels": "[]"}, "vehicels"),
        ({"road": "{length: 100, lane: 2}"}, "lane"),
        ({"road": "{segments: [{length: 50, raduis: 99}]}"}, "raduis"),
        ({"ego": "{speed: 50 km}"}, "50 km"),
        ({"ego": "{speed: -1}"}, "-1"),
        ({"vehicles": "[{s: 50, kind: lorry}]"}, "lorry"),
        ({"vehicles": "[{kind: car}]"}, "'s'"),
        ({"events": "[{when: {tiem: 1}, actor: a, speed: 5}]"}, "tiem"),
        ({"expect": "{colisions: 0}"}, "colisions"),
        ({"expect": "{collisions: {mx: 0}}"}, "mx"),
        ({"expect": "{ended_by: crash}"}, "crash"),
        ({"parameters": "{a: {unifrom: [1, 2]}}"}, "unifrom"),
    ],
)
def test_it_rejects_what_the_loader_does_and_names_the_culprit(sections, culprit):
    with pytest.raises(InputError):
        Scenario(parse_document(text := scenario(**sections), "test"))
    [complaint] = complaints(text)
    assert culprit in complaint
