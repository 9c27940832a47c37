"""The numbers in a summary, which are also what `expect` can name."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from passlane.simulator.errors import InputError

Measure = TypeVar("Measure", bound=Callable[[Any], Any])


class Metric(NamedTuple):
    unit: str
    meaning: str
    measure: Callable[[Any], Any] | None = None  # a user's function of the Result


METRICS = {
    "duration": Metric("s", "How long the episode ran."),
    "distance": Metric("m", "How far the ego drove."),
    "mean_speed": Metric("m/s", "Distance over duration."),
    "collisions": Metric("", "The ego's collisions. The first ends a YAML episode."),
    "at_fault_collisions": Metric("", "Those that were its fault."),
    "overtakes": Metric("", "Moving vehicles passed by leaving their lane and returning to it."),
    "aborted_overtakes": Metric("", "Passes begun and given up."),
    "min_ttc": Metric("s", "The least time to collision with anything ahead in its path."),
    "min_gap": Metric("m", "The least bumper gap to anything ahead in its path."),
    "min_clearance": Metric("m", "The least distance to anybody, in any direction."),
    "min_rss_margin": Metric("m", "The least gap to a leader beyond the RSS distance; negative inside it."),
    "impact_speed": Metric("m/s", "The relative speed of its collision, or 0."),
    "other_collisions": Metric("", "Collisions between others."),
    "obstacles_passed": Metric("", "Standing things and people passed by leaving the lane and returning."),
    "lane_changes": Metric("", "Moves from wholly in one lane to wholly in another."),
    "oncoming_time": Metric("s", "Time spent partly in an oncoming lane."),
    "min_speed": Metric("m/s", "Its lowest speed."),
    "max_speed": Metric("m/s", "Its highest speed."),
    "final_speed": Metric("m/s", "Its speed at the end."),
    "max_standstill": Metric("s", "The longest that it stood still."),
    "max_speeding": Metric("m/s", "The most by which it exceeded the limit."),
    "solid_lines_crossed": Metric("", "Times that it was over a line in a no-passing zone."),
    "red_lights_run": Metric("", "Stop lines crossed on red."),
    "stop_signs_run": Metric("", "Stop signs passed without stopping."),
    "max_acceleration": Metric("m/s²", "Outside emergencies."),
    "max_braking": Metric("m/s²", "Outside emergencies."),
    "max_lateral_acceleration": Metric("m/s²", "Outside emergencies."),
    "max_jerk": Metric("m/s³", "Longitudinal, smoothed over 0.25 s, outside emergencies."),
    "max_yaw_rate": Metric("", "In rad/s, outside emergencies."),
    "warnings": Metric("", "Collision warnings that the stack sounded."),
    "emergencies": Metric("", "Times that the stack braked or swerved in an emergency."),
    "alerts": Metric("", "Alerts that the fall detector raised."),
}
RESERVED = (
    *("scenario", "seed", "passed", "failures", "ended_by", "collision_reports", "parameters"),
    *("states", "never", "known_failure", "baseline", "alert_reports", "avoided_by", "notes"),
)
REGISTERED: dict[str, Metric] = {}


def metric(measure: Any = None, *, name: str | None = None, unit: str = "") -> Any:
    """Register a function of an episode's Result, so that `expect` can name it. Use it as a decorator."""

    def register(function: Measure) -> Measure:
        key = name or (measure if isinstance(measure, str) else function.__name__)
        if key in METRICS or key in RESERVED:
            raise InputError(f"'{key}' is built in; give the metric another name")
        REGISTERED[key] = Metric(unit, function.__doc__ or "", function)
        return function

    return register(measure) if callable(measure) else register
