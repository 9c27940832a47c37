"""Record types: declared as annotated classes, stored as NumPy structured arrays.

A kernel reads `actor.speed` straight from the array, and mypy checks the name against the class.
"""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Table: TypeAlias = NDArray[Any]

_STORAGE = {float: np.float64, int: np.int32, bool: np.bool_}


class Record:
    """Base of the record declarations. They are never instantiated."""


@cache
def dtype_of(record: type) -> np.dtype[np.void]:
    fields = [
        (name, dtype_of(kind) if issubclass(kind, Record) else _STORAGE.get(kind, kind))
        for name, kind in record.__annotations__.items()
    ]
    return np.dtype(fields, align=True)


def table(record: type, *shape: int) -> Table:
    """Zeroed rows. Every record is declared so that zero is a sensible start."""
    return np.zeros(shape, dtype_of(record))


def raw(rows: Table) -> Table:
    """The same memory without fields. NumPy copies fields one by one, but these in one go."""
    return rows.view(f"V{rows.itemsize}")
