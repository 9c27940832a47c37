"""Reading scenario files: what is accepted, and what bad input is told."""

import numpy as np
import pytest
from support import rows

import passlane

PLAIN = """\
name: café
duration: 2
road: {length: 1 km, speed_limit: 90 km/h}
ego: {s: 50, speed: 45 mph}
vehicles:
  - {name: lead, s: 200, speed: 36 km/h, driver: scripted}
"""
START = "road: {length: 1000}\nego: {s: 50, speed: 20}\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))


@pytest.fixture
def run(tmp_path):
    def run(content, **options):
        (path := tmp_path / "s.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return passlane.run(path, **options)

    return run


def test_units_become_si(run):
    result = run(PLAIN, policy="passive")
    assert result.summary["distance"] == pytest.approx(2 * 45 * 1609.344 / 3600)
    assert rows(result, "lead")["x"][[0, -1]] == pytest.approx([200, 220])


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        "# A title\n\n---\n" + PLAIN.replace("\n", "  \n\n") + "---\n",
        PLAIN.replace(" km/h", "KM/H").replace("scripted", "Scripted").replace(" mph", "\xa0mph"),
        PLAIN + "events:\npedestrians:\nexpect:\nparameters:\n",
    ],
    ids=["bom", "utf-16", "crlf", "title", "case", "empty sections"],
)
def test_a_file_as_people_save_it_gives_the_clean_files_result(run, saved):
    assert run(saved).summary == run(PLAIN).summary


@pytest.mark.parametrize(
    "name", ["no", "007", "1e3", "2024-01-01", "$5", "a b", "卡车", "car 2", "traffic 3"]
)
def test_a_name_is_any_text(run, name):
    text = f"""{START}duration: 1
vehicles: [{{name: {name}, s: 200, speed: 9, driver: scripted}}, {{s: 300}}]
traffic: {{count: 1}}
events: [{{when: {{time: 0}}, actor: {name}, speed: {{to: 3}}}}]
"""
    result = run(text)
    assert rows(result, name)["speed"][-1] == 3 and len(np.unique(result.trace["name"])) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (START + "durration: 5", "line 3: durration: unknown key 'durration'; did you mean 'duration'?"),
        (START + "durration:", "line 3: durration: unknown key 'durration'; did you mean 'duration'?"),
        (
            START + "vehicles:\n- s: 90\n  sped: 3",
            "line 5: vehicles[0].sped: unknown key 'sped'; did you mean 'speed'",
        ),
        (
            START + "expect: {overtake: 1}",
            "line 3: expect.overtake: unknown key 'overtake'; did you mean 'overtakes'",
        ),
        (
            START + "expect: {never: emergancy}",
            "line 3: expect.never: the chart has no state 'emergancy'; did you",
        ),
        (START + "ego: {}", "line 3: ego: repeated key, first given on line 2"),
        (START + "duration: .nan", "line 3: duration: expected a number"),
        (START + "duration: 1e999", "line 3: duration: expected a finite number"),
        (START + "duration: 1,5", "write decimals with a point"),
        (START + "duration: 5 km/h", "line 3: duration: expected a number in s"),
        (START + "duration: $time", "line 3: duration: unknown parameter '$time'"),
        (
            START + "traffic: {count: 1000000000}",
            "line 3: traffic.count: should be less than or equal to 20000",
        ),
        (START + "vehicles: [{s: 90, lane: 2}]", "line 3: vehicles[0].lane: there is no lane 2"),
        (START + "vehicles: [{s: 2000}]", "past the end of the road"),
        (START + "vehicles: [{s: 52}]", "overlaps the ego"),
        (START + "vehicles: [{s: 90, name: a}, {s: 99, name: a}]", "the name 'a' is already taken"),
        (START + "events: [{when: {time: 1}, actor: bus, fall: true}]", "nobody is named 'bus'"),
        (START + "name: !!python/object/apply:print [1]", "tags are not supported"),
        (START + "traffic:\n\tcount: 1", "indent with spaces, not tabs"),
        ("name:\xa0x\n" + START, "no-break space"),
        (START + "name: [1", "not valid YAML"),
        pytest.param(LAUGHS, "over the limit", id="aliases"),
        pytest.param("a: " + "[" * 500 + "]" * 500, "over the limit", id="nesting"),
        pytest.param("#" * 5_000_000, "larger than the limit", id="size"),
        ("a: &a [*a]", "has no anchor before it"),
        (PLAIN.encode("latin-1"), "not UTF-8 text"),
        ("", "expected a scenario"),
        ("ego: {}", "road: this is required"),
    ],
)
def test_bad_input_is_told_the_file_the_place_and_the_cause(run, text, message):
    with pytest.raises(passlane.InputError) as refused:
        run(text)
    assert "s.yaml" in str(refused.value) and message in str(refused.value)


@pytest.mark.parametrize(
    ("expect", "failures"),
    [
        ("{distance: 40, min_ttc: {min: 99}, ended_by: duration}", []),
        ("{min_ttc: null, max_speed: {max: 73 km/h}}", []),
        ("{overtakes: {min: 1}}", ["overtakes is 0, expected at least 1"]),
        ("{min_ttc: {max: 5}}", ["min_ttc is inf s, expected at most 5 s"]),
    ],
)
def test_expectations_decide_whether_it_passed(run, expect, failures):
    summary = run(f"{START}duration: 2\nexpect: {expect}", policy="passive").summary
    assert (summary["failures"], summary["passed"]) == (failures, not failures)
