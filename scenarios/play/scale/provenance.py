"""What results depend on beside their scenario: Passlane's code, the user's, and the files that it reads."""

import ast
import hashlib
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from stat import S_ISREG
from types import ModuleType
from typing import Any

from passlane.scenarios.judge.metrics import REGISTERED
from passlane.scenarios.play.policies import Setup

FOLDERS = [
    Path(__file__).parents[3] / name
    for name in ("simulator", "agents", "perception", "decision", "scenarios")
]
INSTALLED = tuple(
    f"{folder}{os.sep}"
    for folder in (
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "scripts")),
        *site.getsitepackages(),
        site.getusersitepackages(),
    )
)
Stamps = dict[str, list[int]]  # each file's size and time of change
_read: Stamps = {}


@cache
def package_digest() -> str:
    digest = hashlib.sha256()
    for path in (path for folder in FOLDERS for path in sorted(folder.rglob("*.py"))):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def runs_own_code(setup: Setup) -> bool:
    return not setup.compiled or bool(REGISTERED)


def library_stamps() -> list[list[int]]:
    """Of each module that is loaded, and of the folders that change when a package is installed."""
    modules = [each for each in sys.modules.copy().values() if isinstance(each, ModuleType)]
    files = sorted({str(vars(each).get("__file__")) for each in modules})
    folders = [[Path(each).stat().st_mtime_ns] for each in site.getsitepackages() if Path(each).is_dir()]
    return folders + [stamp(file) for file in files if file.startswith(INSTALLED) or not file.endswith(".py")]


def own_modules() -> dict[str, ModuleType]:
    """The loaded modules that are the user's files, as against installed ones."""
    return {
        name: module
        for name, module in sys.modules.copy().items()
        if isinstance(module, ModuleType)
        and name.partition(".")[0] not in ("passlane", "__main__", "__mp_main__")
        and (file := str(vars(module).get("__file__"))).endswith(".py")
        and not file.startswith(INSTALLED)
        and Path(file).is_file()
    }


def own_sources() -> dict[str, bytes]:
    """Their text by import path, with that of the modules that they would import only when called."""
    roots = [Path(each) for each in sys.path if not f"{each}{os.sep}".startswith(INSTALLED)]
    files = {}
    for name, module in own_modules().items():
        suffix = "/__init__.py" if "__path__" in vars(module) else ".py"
        files[name.replace(".", "/") + suffix] = Path(str(module.__file__))
    sources, unread = {}, list(files)
    for place in unread:
        sources[place] = files[place].read_bytes()
        for stem in _imported(place, sources[place]):
            for root, each in ((root, stem + end) for root in roots for end in (".py", "/__init__.py")):
                if each not in files and (root / each).is_file():
                    files[each] = root / each
                    unread.append(each)
    return dict(sorted(sources.items()))


def _imported(place: str, source: bytes) -> Iterator[str]:
    """The paths, with no suffix, that a module's import statements could load."""
    with suppress(SyntaxError):  # importing it will say so
        for node in ast.walk(ast.parse(source)):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            package = place.split("/")[: -node.level] if isinstance(node, ast.ImportFrom) else []
            for alias in node.names:
                parts = [*package, *f"{getattr(node, 'module', '') or ''}.{alias.name}".strip(".").split(".")]
                if parts[0] != "passlane":
                    yield from ("/".join(parts[:count]) for count in range(1, len(parts) + 1))


def watch_reads() -> None:
    """From now on, note the files that this process reads, such as a policy's weights."""
    _listen()
    _read.clear()


def take_reads() -> Stamps:
    return {path: _read.pop(path) for path in list(_read)}


def stamp(path: str) -> list[int]:
    with suppress(OSError, ValueError):
        if S_ISREG((status := Path(path).stat()).st_mode):
            return [status.st_size, status.st_mtime_ns]
    return []


@cache
def _listen() -> None:
    # Code is known by its text, and compiled kernels by their source.
    code, system = (".py", ".pyc", ".nbi", ".nbc"), (*INSTALLED, "/proc/", "/sys/", "/dev/")

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int) and not arguments[2] & os.O_WRONLY:
            path = str(Path(os.fsdecode(arguments[0])).absolute())
            if not (path.endswith(code) or path.startswith(system) or arguments[2] & os.O_CREAT):
                _read.setdefault(path, stamp(path))

    sys.addaudithook(note)
