"""GIF and MP4 files, streamed through ffmpeg."""

import math
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

import imageio_ffmpeg

from passlane.simulator.errors import InputError
from passlane.simulator.files import replacing
from passlane.simulator.view.frame import Frame
from passlane.simulator.view.painter import FULL_SIZE, Painter

# By suffix: the picture's size, and the most frames a second.
FORMATS = {".gif": ((960, 540), 12.5), ".mp4": (FULL_SIZE, 30.0)}
ENDING_HOLD = 100  # hundredths of a second for which a GIF shows its closing banner before it loops

_H264 = "-c:v libx264 -preset veryfast -crf 21 -pix_fmt yuv420p -movflags +faststart -f mp4"
_BT709 = "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc bt709"


@contextmanager
def recording(
    path: str | Path, step: float, painter: Painter | None = None
) -> Iterator[Callable[[Frame], None]]:
    """Yield a function to call with every frame, `step` seconds apart. The file plays in real time."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"{path}: a video's name must end in .gif or .mp4")
    size, most = FORMATS[suffix]
    stride = math.ceil(1 / (most * step) - 1e-6)
    draw, count = replace(painter or Painter(), size=size).pixels, 0
    last: Frame | None = None

    with replacing(path) as scratch, TemporaryDirectory(prefix="passlane-") as folder:
        # A GIF's palette depends on every frame, so they wait on disk, run-length coded, not in memory.
        film = Path(folder, "film.mov")
        source = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {1 / (stride * step):.6f} -i -"
        coding, target = ("-c:v qtrle", film) if suffix == ".gif" else (f"{_BT709} {_H264}", scratch)
        with _ffmpeg(*source.split(), *coding.split(), target) as pipe:

            def add(frame: Frame) -> None:
                nonlocal count, last
                if count % stride == 0:
                    pipe.write(draw(frame).data)
                count, last = count + 1, frame

            yield add
            if last is None:
                raise InputError(f"{path}: there are no frames to write")
            if (count - 1) % stride:
                pipe.write(draw(last).data)
        if suffix == ".gif":
            _make_gif(film, scratch, ENDING_HOLD if last.ending else -1)


def _make_gif(film: Path, target: Path, final_delay: int) -> None:
    palette = film.with_name("palette.png")
    with _ffmpeg("-i", film, "-vf", "scale=iw/2:ih/2:flags=neighbor,palettegen", "-update", "1", palette):
        pass
    options = f"-lavfi paletteuse=dither=none -final_delay {final_delay} -f gif"
    with _ffmpeg("-i", film, "-i", palette, *options.split(), target):
        pass


@contextmanager
def _ffmpeg(*arguments: str | Path) -> Iterator[IO[bytes]]:
    """Yield ffmpeg's standard input, then wait for it. A failure is an OSError with ffmpeg's last words."""
    with TemporaryFile() as log:
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-loglevel", "error", *arguments]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        assert process.stdin
        try:
            yield process.stdin
        except BrokenPipeError:
            with suppress(OSError):
                process.stdin.close()
            if not process.wait():  # then it was some other pipe
                raise
        finally:
            with suppress(OSError):
                process.stdin.close()
            process.wait()
        if process.returncode:
            log.seek(0)
            raise OSError(f"ffmpeg failed: {log.read().decode(errors='replace').strip()[-300:]}")
