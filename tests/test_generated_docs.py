import runpy
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_chart_and_tables_in_the_docs_are_current():
    refreshed = runpy.run_path(str(ROOT / "scripts" / "generate_docs.py"))["refreshed"]
    for page in (ROOT / "docs").glob("*.md"):
        text = page.read_text(encoding="utf-8")
        assert refreshed(text) == text, f"{page.name} is stale: run scripts/generate_docs.py"
