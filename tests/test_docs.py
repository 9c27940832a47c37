"""Runs the examples in every Markdown page, each from top to bottom in a folder with only examples/.

- A ```python block is run. A page's blocks share their variables.
- A ```yaml block with a top-level `road:` is loaded as a scenario.
- In a ```sh block, each line that starts with `passlane` is run, with no shell, and must exit with 0, or
  with N if it ends in `# exits N`. Other lines are passed over. Give `run` --headless: a GIF takes a while.

A comment on the line before a block changes that:

    <!-- file: mine.py -->      saves the block under that name instead of running it; a scenario still loads
    <!-- not run: why -->       passes over it
    <!-- needs: cv2 torch -->   passes over it unless these modules are installed
"""

import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import passlane
from passlane.scenarios.describe.scenario import Scenario
from passlane.scenarios.describe.schema import ScenarioFile
from passlane.scenarios.judge.metrics import METRICS
from passlane.scenarios.play.observation import NAMES
from passlane.simulator.documents import parse_document

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(
    r"^(?:<!-- (?:file: (?P<file>\S+)|(?P<skip>not run).*|needs: (?P<needs>.*)) -->\n+)?"
    r"```(?P<kind>\w*)\n(?P<body>(?s:.*?))^```",
    re.M,
)


@pytest.fixture
def forget_examples(tmp_path):
    """Two pages may each have a `mine.py`."""
    yield
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_work(page, cli, tmp_path, forget_examples):
    text, variables = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    sys.path.insert(0, str(tmp_path))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for block in BLOCK.finditer(text):
        if block["skip"] or not all(map(find_spec, (block["needs"] or "").split())):
            continue
        kind, body = block["kind"], block["body"]
        in_place = "\n" * text.count("\n", 0, block.start("body")) + body  # errors give the page's lines
        if block["file"]:
            (tmp_path / block["file"]).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / block["file"]).write_text(body, encoding="utf-8")
        elif kind == "python":
            exec(compile(in_place, page, "exec"), variables)
        elif kind == "sh":
            for line in re.findall(r"^passlane .*", body.replace("\\\n", " "), re.M):
                done = cli(*shlex.split(line, comments=True)[1:])
                wanted = re.search(r"# exits (\d+)", line)
                assert done.returncode == (int(wanted[1]) if wanted else 0), (line, done.stdout, done.stderr)
        if kind == "yaml" and re.search(r"^road:", body, re.M):
            Scenario(parse_document(in_place, page.name))


@pytest.mark.parametrize(("page", "file"), [("opendrive", "crossroads"), ("openscenario", "cut_in")])
def test_the_standards_pages_show_example_files_that_pass(page, file):
    path = ROOT / "examples" / "standards" / f"{file}.yaml"
    assert f"```yaml\n{path.read_text('utf-8')}```" in (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    assert passlane.run(path).summary["failures"] == []


def words_in_code(page):
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", (ROOT / page).read_text("utf-8")))))


def test_every_scenario_key_and_metric_is_documented():
    schema = ScenarioFile.model_json_schema()
    keys = {key for section in (schema, *schema["$defs"].values()) for key in section["properties"]}
    assert (keys | set(METRICS)) - words_in_code("docs/scenarios.md") == set()


def test_every_observed_field_is_documented():
    assert {part for name in NAMES for part in name.split(".")} - words_in_code(
        "docs/environment.md"
    ) == set()


def test_every_link_leads_to_a_file_and_its_heading():
    broken = []
    for page in PAGES:
        for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (heading and heading not in anchors(target)):
                broken.append(f"{page.name}: {file}#{heading}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
