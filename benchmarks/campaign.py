"""Memory over a long campaign: python benchmarks/campaign.py [EPISODES]"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

SHORT = """
duration: 0.2
parameters: {speed: {uniform: [10, 20]}}
road: {length: 500}
ego: {s: 20, speed: $speed}
"""
STALL = 5.0  # s that the slow reader stays away, at each tenth
COMMAND = sys.executable, "-m", "passlane", "test"


def megabytes(process: psutil.Process) -> float:
    """Of the largest process, since workers start only after a few seconds."""
    sizes = []
    for each in process, *process.children():
        with suppress(psutil.Error):
            sizes.append(each.memory_info().rss / 1e6)
    return max(sizes)


def memory(folder: str, episodes: int, *flags: str, stall: float = 0.0) -> None:
    command = [*COMMAND, "short.yaml", "--seeds", str(episodes), "--json", "--fresh", *flags]
    sizes, start = [], time.monotonic()
    with psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        for count, _ in enumerate(process.stdout, 1):
            if count % (episodes // 10) == episodes // 20:
                time.sleep(stall)
                sizes.append(megabytes(process))
    assert count == episodes and process.returncode == 0
    print(
        f"{episodes:,} episodes, {' '.join(flags)}{', slow reader' * bool(stall)}:"
        f" {' '.join(f'{size:.0f}' for size in sizes)} MB, last over first {sizes[-1] / sizes[0]:.2f},"
        f" {time.monotonic() - start - 10 * stall:.0f} s"
    )


def main(episodes: int = 1_000_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "short.yaml").write_text(SHORT)
        memory(folder, episodes, "--jobs", "1")
        memory(folder, episodes, "--jobs", "2", "--junit", "out.xml", stall=STALL)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
