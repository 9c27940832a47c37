"""Compiled kernels are cached under the sources that they were made from."""

import shutil
from pathlib import Path

from passlane.simulator import jit

KERNEL = """
from passlane.simulator.jit import kernel

@kernel
def double(x):
    return 2 * x

print(double(21))
"""
IMPORT = "-c", "import passlane; passlane.__path__.append('.'); import passlane.sample"


def test_editing_a_guard_changes_the_key_of_decision_kernels_alone(tmp_path, monkeypatch):
    def keys(root):
        monkeypatch.setattr(jit, "_PACKAGE", root)
        entries = (path for path in root.rglob("*.py") if "\n@kernel\n" in path.read_text())
        return {path.relative_to(root): jit.source_hash(path) for path in entries}

    for folder in "simulator", "agents", "perception", "decision", "scenarios":
        for tree in "before", "after":
            shutil.copytree(jit._PACKAGE / folder, tmp_path / tree / folder)
    guards = tmp_path / "after" / "decision" / "guards.py"
    guards.write_text(guards.read_text() + "\n# edited\n")
    before, after = keys(tmp_path / "before"), keys(tmp_path / "after")
    changed = {path for path in before if before[path] != after[path]}
    assert {path.parts[0] for path in changed} == {"decision"}
    assert Path("scenarios/play/tick.py") in before.keys() - changed


def test_bounds_checking_has_its_own_cache(monkeypatch):
    monkeypatch.delenv("NUMBA_BOUNDSCHECK", raising=False)
    unchecked = jit.source_hash(Path(jit.__file__))
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    assert jit.source_hash(Path(jit.__file__)) != unchecked


def test_the_first_compile_says_so_and_is_reused(fresh, tmp_path):
    (tmp_path / "sample.py").write_text(KERNEL)
    first, second = (fresh(*IMPORT, NUMBA_CACHE_DIR=str(tmp_path / "cache")) for _ in range(2))
    assert first.stdout == second.stdout == "42\n"
    assert "compiling" in first.stderr and second.stderr == ""


def test_an_unwritable_cache_costs_only_time(fresh, tmp_path):
    (tmp_path / "sample.py").write_text(KERNEL)
    assert fresh(*IMPORT, NUMBA_CACHE_DIR=str(tmp_path / "sample.py" / "cache")).stdout == "42\n"
    assert not list(tmp_path.rglob("*.nbi"))
