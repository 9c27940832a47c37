"""Ask the processor for memory ahead of its use. A thousand worlds do not fit in its cache."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

CACHE_LINE = 64  # bytes


@intrinsic
def prefetch(_: Any, record: Any, last_field: Any) -> Any:
    """Start to load a record, up to the field that is named. It changes no result."""
    if not isinstance(last_field, types.StringLiteral):
        return None

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        word = ir.IntType(32)
        start = builder.bitcast(arguments[0], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [start.type, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind)
        for offset in range(0, record.offset(last_field.literal_value) + CACHE_LINE, CACHE_LINE):
            # For reading, into the second-level cache, as data.
            builder.call(hint, [builder.gep(start, [word(offset)]), word(0), word(2), word(1)])

    return types.void(record, last_field), generate
