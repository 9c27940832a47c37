"""What a scenario file may say. docs/scenarios.md describes each key."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from passlane.simulator.documents import Strict
from passlane.simulator.errors import suggestion
from passlane.simulator.road import SIGHT
from passlane.simulator.state import KINDS
from passlane.simulator.units import Drawn, Quantity, brief, confine

MAX_ROAD = 2_000_000.0  # m
MAX_LANES = 16  # each way
MAX_ACTORS = 20_000  # of each sort
MAX_ITEMS = 10_000  # in any other list


def _text(value: Any) -> Any:
    return f"{value:g}" if isinstance(value, int | float) and not isinstance(value, bool) else value


def _reason(value: Any) -> Any:
    return {"true": "no reason given", "false": ""}.get(str(value).lower(), _text(value))


def _whole(low: int, high: int) -> Any:
    def rounded(value: Any) -> Any:
        confine(value, low, high)
        return round(value) if isinstance(value, Drawn) and value.continuous else value

    return Field(ge=low, le=high), BeforeValidator(rounded)


def _one_of(words: Sequence[str]) -> Any:
    def check(value: Any) -> str:
        if str(value).lower() not in words:
            raise ValueError(f"unknown value {brief(value)}; {suggestion(value, words)}")
        return str(value).lower()

    return BeforeValidator(check), Field(json_schema_extra={"enum": list(words)})


def _keyed(*keys: str) -> BeforeValidator:
    """Lets a section be written as its leading values alone: `500` for `{s: 500}`."""

    def expand(value: Any) -> Any:
        values = value if isinstance(value, list) else [value]
        if isinstance(value, dict) or len(values) != len(keys):
            return value
        return dict(zip(keys, values, strict=True))

    return BeforeValidator(expand)


def _ordered(zone: list[float]) -> list[float]:
    if zone[0] >= zone[1]:
        raise ValueError(f"a range must end after it starts, got {zone[0]:g} to {zone[1]:g}")
    return zone


Name = Annotated[str, BeforeValidator(_text), Field(min_length=1, max_length=300)]
Station = Annotated[float, Quantity("m", 0, MAX_ROAD)]
Offset = Annotated[float, Quantity("m", -200, 200)]
Speed = Annotated[float, Quantity("m/s", 0, 100)]
Limit = Annotated[float, Quantity("m/s", 1, 100)]
Pace = Annotated[float, Quantity("m/s", 0.01, 15)]
Seconds = Annotated[float, Quantity("s", 0, 1_000_000)]
Sight = Annotated[float, Quantity("m", 5, 100_000)]
Size = Annotated[float, Quantity("m", 0.05, 60)]
Share = Annotated[float, Quantity("", 0, 1)]
Lane = Annotated[int, *_whole(1, MAX_LANES)]
Count = Annotated[int, *_whole(0, MAX_ACTORS)]
Few = Field(max_length=MAX_ITEMS)


class Segment(Strict):
    length: Annotated[float, Quantity("m", 0.1, MAX_ROAD)]
    radius: Annotated[float, Quantity("m", -1e9, 1e9)] | None = None
    spiral: bool = False
    sight_distance: Sight | None = None


class SpeedSign(Strict):
    s: Station
    limit: Limit


class Light(Strict):
    s: Station
    green: Seconds = 25.0
    amber: Seconds | None = None
    red: Seconds = 20.0
    start: Annotated[str, *_one_of(("green", "amber", "red"))] = "green"
    elapsed: Seconds = 0.0


class Road(Strict):
    length: Annotated[float, Quantity("m", 1, MAX_ROAD)] | None = None
    segments: Annotated[list[Annotated[Segment, _keyed("length")]], Few] = []
    lanes: Lane = 1
    oncoming_lanes: Annotated[int, *_whole(0, MAX_LANES)] = 0
    lane_width: Annotated[float, Quantity("m", 2, 30)] = 3.5
    keep: Annotated[str, *_one_of(("right", "left"))] = "right"
    friction: Annotated[float, Quantity("", 0.1, 1.25)] = 1.0
    sight_distance: Sight = SIGHT
    speed_limit: Limit = 25.0
    speed_signs: Annotated[list[Annotated[SpeedSign, _keyed("s", "limit")]], Few] = []
    no_passing: Annotated[
        list[Annotated[list[Station], Field(min_length=2, max_length=2), AfterValidator(_ordered)]], Few
    ] = []
    crosswalks: Annotated[list[Station], Few] = []
    stop_signs: Annotated[list[Station], Few] = []
    traffic_lights: Annotated[list[Annotated[Light, _keyed("s")]], Few] = []

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.length is None) == (not self.segments):
            raise ValueError("give either `length` or `segments`")
        return self


class Ego(Strict):
    lane: Lane = 1
    s: Station = 0.0
    offset: Offset = 0.0
    speed: Speed = 0.0
    desired_speed: Speed | None = None
    length: Size | None = None
    width: Size | None = None


class Vehicle(Ego):
    name: Name | None = None
    kind: Annotated[str, *_one_of(KINDS[:-1])] = "car"
    s: Station
    desired_speed: Annotated[float, Quantity("m/s", 0.1, 100)] | None = None
    oncoming: bool = False
    driver: Annotated[str, *_one_of(("idm", "scripted"))] = "idm"
    time_gap: Annotated[float, Quantity("s", 0.3, 10)] = 1.5


class Goal(Strict):
    s: Station | None = None
    d: Offset | None = None


class Pedestrian(Strict):
    name: Name | None = None
    s: Station
    d: Offset
    goal: Annotated[Goal, _keyed("s", "d")] | None = None
    speed: Pace = 1.35
    margin: Annotated[float, Quantity("s", -10, 60)] = 1.5
    jaywalks: bool = False
    group: Name | None = None
    mishap: Annotated[str, *_one_of(("none", "darts", "stops", "falls"))] = "none"


class Traffic(Strict):
    count: Count = 0
    oncoming: Count = 0
    spacing: Annotated[float, Quantity("m", 1, 10_000)] = 25.0
    trucks: Share = 0.1
    rude: Share = 0.0
    pedestrians: Count = 0
    jaywalkers: Share = 0.1
    erratic: Share = 0.0
    seed: Annotated[int, Field(ge=0, lt=2**64)] | None = None


class When(Strict):
    time: Seconds | None = None
    ego_within: Station | None = None
    ego_within_time: Seconds | None = None
    ego_past: Station | None = None
    ego_changes_lane: bool = False
    after: Name | None = None
    delay: Seconds = 0.0


class SpeedChange(Strict):
    to: Speed
    rate: Annotated[float, Quantity("m/s²", 0.001, 1000)] | None = None


class LaneChange(Strict):
    to: Lane
    duration: Annotated[float, Quantity("s", 0.1, 1000)] = 3.0
    oncoming: bool | None = None
    signals: bool = True


class Crossing(Strict):
    to_d: Offset
    speed: Pace | None = None


class Event(Strict):
    name: Name | None = None
    when: When
    actor: Name
    speed: Annotated[SpeedChange, _keyed("to")] | None = None
    change_lane: Annotated[LaneChange, _keyed("to")] | None = None
    walk: Crossing | None = None
    stop: bool = False
    fall: bool = False


class ScenarioFile(Strict):
    version: Annotated[int, Field(ge=1, le=1)] = 1
    name: Name | None = None
    description: Annotated[str, BeforeValidator(_text)] = ""
    duration: Annotated[float, Quantity("s", 0.01, 100_000)] = 60.0
    step: Annotated[float, Quantity("s", 0.01, 0.2)] = 0.1
    parameters: dict[str, Any] = {}
    road: Road
    ego: Ego
    vehicles: Annotated[list[Vehicle], Field(max_length=MAX_ACTORS)] = []
    pedestrians: Annotated[list[Pedestrian], Field(max_length=MAX_ACTORS)] = []
    traffic: Traffic = Traffic.model_construct()
    events: Annotated[list[Event], Few] = []
    expect: dict[str, Any] = {}
    known_failure: Annotated[str, BeforeValidator(_reason)] = ""
