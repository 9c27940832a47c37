"""The one error that stands for bad input."""

import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message names the file, the place and the cause."""


def suggestion(word: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or else all of them."""
    names = list(known)
    if nearest := get_close_matches(str(word).lower(), names, n=1):
        return f"did you mean '{nearest[0]}'?"
    return "choose from " + ", ".join(names[:40]) if names else "there are none"


def printable(text: object) -> str:
    """Users' text with its control characters spelt out, so that a terminal does not obey them."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))


def describe_exception(error: BaseException) -> str:
    """What a user's code raised, and where."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__)[1:] if "importlib" not in frame.filename
    ]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{where}"
