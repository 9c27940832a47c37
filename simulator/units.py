"""Numbers with units, as users write them in files and on the command line."""

import math
import re
from dataclasses import dataclass
from typing import Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
from pydantic_core import core_schema

# The factor to SI of each spelling, by SI unit.
UNITS: dict[str, dict[str, float]] = {
    "m": {"m": 1, "km": 1000, "cm": 0.01, "ft": 0.3048, "mi": 1609.344},
    "s": {"s": 1, "ms": 0.001, "min": 60, "h": 3600},
    "m/s": {"m/s": 1, "km/h": 1 / 3.6, "kph": 1 / 3.6, "kmh": 1 / 3.6, "mph": 0.44704},
    "m/s²": {"m/s²": 1, "m/s2": 1, "m/s^2": 1, "g": 9.80665},
    "m/s³": {"m/s³": 1, "m/s3": 1, "m/s^3": 1},
    "1/s": {"1/s": 1},
    "": {},
}
_WITH_UNIT = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(\S*)\s*")


class Drawn(float):
    """One use of a parameter. Where it reaches a table unchanged, each episode writes in its own value."""

    parameter: str
    unit: str | None = None  # as written, in SI; None for a bare number
    random = False
    continuous = False  # drawn from a range, so a count may round it
    least = -math.inf  # that any episode can draw
    low = -math.inf  # the bounds of the field that it stands in
    high = math.inf


def confine(value: object, low: float, high: float) -> None:
    """If the value came from a parameter, note the range that its field can take."""
    if isinstance(value, Drawn):
        value.low, value.high = max(value.low, low), min(value.high, high)


def to_si(value: object) -> tuple[float, str | None]:
    """A number and, if it was written with one, its SI unit."""
    if isinstance(value, Drawn):
        return value, value.unit
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value) if abs(value) < 1e300 else math.nan, None
    match = _WITH_UNIT.fullmatch(value.lower()) if isinstance(value, str) and len(value) < 100 else None
    if not match:
        hint = "; write decimals with a point" if re.search(r"\d,\d", str(value)[:100]) else ""
        raise ValueError(f"expected a number, got {brief(value)}{hint}")
    if not match[2]:
        return float(match[1]), None
    for unit, spellings in UNITS.items():
        if match[2] in spellings:
            return float(match[1]) * spellings[match[2]], unit
    raise ValueError(
        f"unknown unit in {brief(value)}" + ("; write decimals with a point" * ("," in match[2]))
    )


def brief(value: object) -> str:
    text = "nothing" if value is None else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


@dataclass(frozen=True)
class Quantity:
    """Annotates a pydantic float with its unit and its range."""

    unit: str
    low: float = -math.inf
    high: float = math.inf

    def parse(self, value: object) -> float:
        number, unit = to_si(value)
        if unit not in (None, self.unit):
            wanted = f"in {' or '.join(UNITS.get(self.unit, [self.unit]))}" if self.unit else "without a unit"
            raise ValueError(f"expected a number {wanted}, got one in {unit}")
        if not math.isfinite(number):
            raise ValueError(f"expected a finite number, got {brief(value)}")
        confine(number, self.low, self.high)
        if not self.low <= number <= self.high:
            span = f"{self.low:,.10g} to {self.high:,.10g} {self.unit}".rstrip()
            raise ValueError(f"must be from {span}, got {number:g}")
        return number

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return core_schema.no_info_plain_validator_function(self.parse)

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        bounds = {"minimum": self.low, "maximum": self.high}
        return {"type": ["number", "string"]} | {k: v for k, v in bounds.items() if math.isfinite(v)}
