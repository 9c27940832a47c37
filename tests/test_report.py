import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import TreeBuilder, fromstring

import imageio.v3 as iio
import imageio_ffmpeg
import numpy as np
import pytest

import passlane
from passlane.decision.chart import load_chart
from passlane.scenarios.judge.report import exhibit, page
from passlane.simulator.view import style

# A passive ego at 20 m/s closes the bumper gap of (place - 4.5) m in a twentieth as many seconds.
WALL = {
    "name": "wall",
    "duration": 3,
    "parameters": {"place": 45.5, "speed": 20},
    "road": {"length": 1000},
    "ego": {"speed": "$speed"},
    "vehicles": [{"name": "van", "kind": "parked", "s": "$place"}],
    "expect": {"collisions": 0},
}
PASSIVE = ("--policy", "passive")


class Parser(HTMLParser):
    """Builds an ElementTree, and insists that tags are closed in order."""

    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attributes):
        self.tree.start(tag, dict(attributes))
        if tag in ("meta", "img"):
            self.tree.end(tag)

    def handle_endtag(self, tag):
        assert self.tree.end(tag).tag == tag

    def handle_data(self, data):
        self.tree.data(data)


def parse(path):
    parser = Parser()
    parser.feed(Path(path).read_text(encoding="utf-8").strip())
    return parser.tree.close()


def words(element):
    return " ".join("".join(element.itertext()).split())


def section(root, name):
    return root.find(f".//section[@id='{name}']")


def content(url):
    return b64decode(url.partition(",")[2])


def cells(table):
    """Rows from the bottom up."""
    return [list(row.iter("td")) for row in table.findall("tr")[-3::-1]]


def maps(root):
    return section(root, "maps").findall(".//table")


@pytest.fixture
def report(cli, tmp_path, monkeypatch):
    """Test variants of WALL, of which `detailed` get pictures, and parse the report."""

    def run(*arguments, scenarios=({},), detailed=0, status=1):
        monkeypatch.setattr(page, "DETAILED", detailed)
        files = [f"{number}.yaml" for number in range(len(scenarios))]
        for file, changes in zip(files, scenarios, strict=True):
            (tmp_path / file).write_text(json.dumps(WALL | changes, ensure_ascii=False), encoding="utf-8")
        done = cli("test", *files, "--html", "report.html", *arguments)
        assert done.returncode == status, done.stderr
        root = parse("report.html")
        assert words(root.find(".//h1")).startswith("Failed" if status else "Passed")
        return root

    return run


def test_a_failure_comes_first_with_a_clip_plots_and_a_command_that_reproduces_it(report, cli, tmp_path):
    root = report(*PASSIVE, "--grid", "place=45.5,500", detailed=10)
    assert "1 of 2 episodes passed" in words(root.find(".//h1"))
    [card] = root.find(".//section").findall("article")
    assert "It fails at 2.1 s" in words(card)
    assert "went differently" not in words(card)

    _, _, *arguments = shlex.split(card.find("code").text)
    again = json.loads(cli("run", *arguments, "--json").stdout)
    assert again["failures"] == [item.text for item in card.iter("li")] != []

    assert fromstring(content(card.find(".//img").get("src"))).tag.endswith("svg")
    (clip := tmp_path / "clip.mp4").write_bytes(content(card.find(".//video").get("src")))
    facts, *frames = imageio_ffmpeg.read_frames(str(clip))
    assert facts["duration"] == pytest.approx(2.1 + exhibit.HOLD, abs=0.25)
    assert len(set(frames)) > 20

    addresses = [e.get(key) for e in root.iter() for key in ("src", "href", "poster") if e.get(key)]
    assert all(address.startswith(("data:", "#")) for address in addresses)
    assert all(section(root, each[1:]) is not None for each in addresses if each[0] == "#")


@pytest.mark.parametrize(
    ("expect", "caption"),
    [
        ({"min_gap": {"min": 136}}, "From 3.0 to 10.0 s. It fails at 8 s."),
        ({"overtakes": 1}, "From 7.0 to 12.0 s, the end of the episode."),
    ],
)
def test_the_clip_is_of_the_moment_that_an_expectation_was_broken(report, expect, caption):
    far = {
        "duration": 12,
        "parameters": {"place": 299.5, "speed": 20},
        "expect": expect,
    }  # 135 m apart at 8 s
    assert words(report(*PASSIVE, scenarios=[far], detailed=1).find(".//figcaption")) == caption


def test_a_policy_that_does_not_repeat_itself_is_pointed_out(report, tmp_path):
    (tmp_path / "fickle.py").write_text(
        "calls = []\ndef drive(seen):\n    calls.append(1)\n    return 1 / (len(calls) - 1) * 0 - 1, 0.0\n"
    )
    root = report("--policy", "fickle:drive", "--set", "place=900", detailed=1)
    sys.modules.pop("fickle")
    assert "ZeroDivisionError" in words(root.find(".//article/ul"))
    assert "went differently: it passed" in words(root.find(".//article"))
    assert "No state chart" in words(section(root, "coverage"))


def test_an_episode_too_large_to_replay_keeps_its_message(report, monkeypatch):
    monkeypatch.setattr(exhibit, "MAX_STEPS", 10)
    text = words(report(*PASSIVE, detailed=1).find(".//article"))
    assert "too large" in text and "collisions is 1" in text


def test_users_text_stays_text(report):
    text = "</td><script>x</script>\"'&amp; $x^{ {{7*7}} 車"
    scenario = {
        "name": text + "\x1b",
        "parameters": {text: {"grid": [text, "b"]}, "place": 45.5, "speed": 20},
        "vehicles": [{"name": text, "kind": "parked", "s": "$place"}],
    }
    root = report(*PASSIVE, scenarios=[scenario], detailed=1)
    assert root.find(".//script") is None
    assert root.find(".//article/h3").text.strip() == text + "\\x1b"
    assert f"{text}={text}" in shlex.split(root.find(".//article/code").text)
    assert text in words(maps(root)[0])
    assert cells(maps(root)[0])[0][0].get("title").startswith(text[:25])
    assert b"<script" not in content(root.find(".//img").get("src"))


def test_a_map_shows_where_the_ego_cannot_but_crash(report):
    [table] = maps(report(*PASSIVE, "--grid", "place=70,30,50", "--grid", "speed=5:25:5"))
    assert [[cell.get("class") == "failed" for cell in row] for row in cells(table)] == [
        [3 * speed > place - 4.5 for place in (30, 50, 70)] for speed in (5, 10, 15, 20, 25)
    ]


@pytest.mark.parametrize(
    ("swept", "seeds", "shapes"),
    [(1, 1, [(1, 2)]), (1, 3, [(3, 2)]), (3, 2, [(2, 2)] * 3), (5, 1, [(2, 2), (2, 2), (1, 2)])],
)
def test_every_map_counts_every_episode_once(report, swept, seeds, shapes):
    spare = {f"p{number}": {"grid": [1, 2]} for number in range(swept - 1)}
    parameters = {"place": {"grid": [30, 500]}, "speed": 20, **spare}
    tables = maps(report(*PASSIVE, "--seeds", seeds, "--seed", 7, scenarios=[{"parameters": parameters}]))
    assert [np.shape([[1] * len(row) for row in cells(table)]) for table in tables] == shapes
    for table in tables:
        counts = [re.search(r"(\d+) of (\d+) (\w+)", cell.get("title")) for cell in table.iter("td")]
        assert sum(int(each[2]) for each in counts) == seeds * 2**swept
        assert sum(int(each[1]) for each in counts if each[3] == "failed") == seeds * 2**swept / 2


def test_a_drawn_parameter_is_mapped_in_ranges(report):
    drawn = {"parameters": {"place": {"uniform": [24.5, 104.5]}, "speed": 20}}
    [table] = maps(report(*PASSIVE, "--seeds", 50, scenarios=[drawn]))
    [row] = cells(table)
    assert [cell.get("class") for cell in row] == ["failed", "failed", "passed", "passed"]
    assert row[1].get("title").startswith("44.5 to 64.5:")


def test_the_page_stays_small_and_a_rare_failure_is_not_crowded_out(report, tmp_path):
    many = {"parameters": {"place": {"grid": {"from": 10, "to": 59.98, "step": 0.02}}, "speed": 20}}
    root = report(*PASSIVE, scenarios=[many, {"name": "rare"}])
    listed = [name.text for name in section(root, "failures").iter("b")]
    assert listed == ["wall"] * 99 + ["rare"]
    places = [float(place) for place in re.findall(r"place=([\d.]+),", words(section(root, "failures")))]
    assert max(np.diff([10, *places, 60])) < 2
    assert "And 2,401 more" in words(section(root, "failures"))
    assert len(cells(maps(root)[0])[0]) == 40
    assert (tmp_path / "report.html").stat().st_size < 100_000


def test_coverage_counts_what_the_chart_did(report):
    root = report("--set", "place=80", "--seeds", 2, status=0)
    taken = passlane.run("0.yaml", parameters={"place": 80}).transitions
    rows = [row for row in section(root, "coverage").iter("tr") if "edge" in row.get("class")]
    assert taken and section(root, "failures") is None
    assert [row[1].text for row in rows] == [
        str(2 * sum(each.edge == edge for each in taken) or "never") for edge in load_chart().edges
    ]
    assert "overtake.pass never entered" in words(section(root, "coverage"))


def test_changed_new_and_missing_episodes_are_shown(report):
    stored = ("--baseline", "baseline.json")
    report(*PASSIVE, "--grid", "place=500,600", *stored, "--update-baseline", status=0)
    root = report(*PASSIVE, "--grid", "place=500,700", "--set", "speed=10", *stored, detailed=1)
    part = section(root, "baseline")
    assert [heading.text for heading in part.findall("h3")] == ["1 worse", "1 new", "1 missing"]
    assert "leaves the baseline" in words(part.find("article"))
    assert words(part.find("ul")) == "wall (place=600, seed 0)"


def test_a_known_failure_is_listed_and_one_that_no_longer_fails_is_a_failure(report):
    known = [{"known_failure": "it has no brakes"}]
    root = report(*PASSIVE, scenarios=known, status=0)
    assert "it has no brakes" in words(section(root, "known")) and section(root, "failures") is None
    root = report(*PASSIVE, "--set", "place=900", scenarios=known)
    assert "wall no longer fails" in words(section(root, "failures"))


def test_a_report_replaces_no_input_and_a_refused_run_keeps_the_old_one(report, cli, tmp_path):
    report(*PASSIVE)
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for target in "0.yaml", ".", "0.yaml/report.html":
        assert cli("test", "0.yaml", "--html", target).returncode == 2
    assert cli("test", "0.yaml", "--html", "report.html", "--junit", ".").returncode == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_a_report_has_the_outline_of_its_format(report):
    def outline(root):
        version = root.find(".//meta[@name='passlane-report-format']").get("content")
        return version, [each.get("id") for each in root.iter("section")]

    sample = parse(Path(__file__).parent / "samples" / "report-v1.html")
    assert outline(report(*PASSIVE, "--grid", "place=45.5,500")) == outline(sample)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium, which is not installed")
def test_a_browser_shows_the_road_and_the_plots(report, tmp_path):
    report(*PASSIVE, detailed=1)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --window-size=1280,900 --screenshot=page.png"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    profile, address = f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "report.html").as_uri()
    subprocess.run(
        ["chromium", *flags.split(), profile, address], check=True, capture_output=True, timeout=120
    )
    left, right = np.hsplit(iio.imread("page.png")[..., :3].astype(int), 2)

    def area(pixels, colour):
        return (abs(pixels - colour).max(axis=2) < 25).sum()

    assert area(left, style.GRASS) > 10_000
    assert area(right, (22, 115, 184)) > 300  # the ego's curves
