"""The road's geometry, the bicycle and collisions, against independent calculations."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import fresnel
from support import ONE_LANE, TWO_WAY, drive, rows, scripted

from passlane.simulator.layout import Layout, Segment, lay_out, poses

SEEDED = settings(max_examples=40, derandomize=True, deadline=None)
APRON = {"length": 5000, "lanes": 3, "lane_width": 30}


def holding(pedal, wheel=0.0):
    return lambda _: np.array([pedal, wheel], np.float32)


@SEEDED
@given(radius=st.floats(20, 2000), left=st.booleans(), d=st.floats(-7, 7))
def test_an_arc_is_a_circle(radius, left, d):
    radius *= 1 if left else -1
    s = np.linspace(0, 300, 50)
    x, y, heading = poses(lay_out(Layout([Segment(300, 1 / radius, 1 / radius)]))[1], s, d)
    centred = (radius - d) * np.exp(1j * (s / radius - np.pi / 2))
    assert x + 1j * (y - radius) == pytest.approx(centred, abs=1e-3)
    assert heading == pytest.approx(s / radius)


@SEEDED
@given(radius=st.floats(20, 2000), length=st.floats(10, 400))
def test_a_spiral_follows_the_fresnel_integrals(radius, length):
    s, scale = np.linspace(0, length, 50), np.sqrt(np.pi * radius * length)
    x, y, _ = poses(lay_out(Layout([Segment(length, 0.0, 1 / radius)]))[1], s, 0.0)
    assert np.array([y, x]) == pytest.approx(scale * np.array(fresnel(s / scale)), abs=2e-3)


def test_left_hand_traffic_is_the_mirror_image():
    def run(keep, radius):
        road = {"segments": [200, {"length": 300, "radius": radius}, 900], "lanes": 2, "oncoming_lanes": 1}
        traffic = {"count": 12, "oncoming": 5, "spacing": 60}
        return drive("passive", road=road | {"keep": keep}, traffic=traffic, duration=20).trace

    right, left = run("right", 200), run("left", -200)
    assert left["x"] == pytest.approx(right["x"], abs=1e-4)
    assert left["y"] == pytest.approx(-right["y"], abs=1e-4)


def test_full_lock_turns_on_a_five_metre_radius():
    ego = rows(drive(holding(0, 1), road=APRON, ego={"s": 100, "lane": 2, "speed": 2}, duration=30))[20:]
    assert np.ptp(ego["x"]) == pytest.approx(10, abs=0.05)
    assert np.ptp(ego["y"]) == pytest.approx(10, abs=0.05)


@pytest.mark.parametrize("friction", [1.0, 0.4])
def test_friction_limits_cornering(friction):
    road, ego = APRON | {"friction": friction}, {"s": 100, "speed": 25}
    heading = rows(drive(holding(0, 1), road=road, ego=ego, duration=2))["heading"]
    assert 25 * np.diff(heading).max() / 0.1 == pytest.approx(8 * friction, rel=0.01)


@pytest.mark.parametrize("step", [0.02, 0.1, 0.2])
@pytest.mark.parametrize("friction", [1.0, 0.4])
def test_braking_takes_the_textbook_distance_and_never_reverses(friction, step):
    ego = rows(drive(holding(-1), road=ONE_LANE | {"friction": friction}, step=step, duration=10))
    assert 0 < ego["x"][-1] - 50 - 20**2 / (16 * friction) < 20 * 0.08
    assert np.diff(ego["x"]).min() == 0 == ego["speed"][-1]


def test_the_throttle_lags():
    ego = rows(drive(holding(1), step=0.01, duration=2))
    assert ego["acceleration"] == pytest.approx(3 * (1 - np.exp(-ego["time"] / 0.2)), abs=1e-5)


@pytest.mark.parametrize("kind", ["car", "obstacle"])
def test_a_driver_stopped_a_metre_behind_something_stays_there(kind):
    vehicles = [scripted("ahead", 305.5, kind=kind, length=4.5), {"name": "car", "s": 300}]
    car = rows(drive("passive", vehicles=vehicles, duration=5), "car")
    assert set(car["speed"]) == {0} and set(car["x"]) == {300}


@SEEDED
@given(s=st.floats(200, 220), offset=st.floats(-2.5, 2.5).filter(lambda d: abs(abs(d) - 1.8) > 0.01))
def test_head_on_at_the_longest_step_collides_exactly_when_the_boxes_overlap(s, offset):
    other = scripted("other", s, 60, oncoming=True, offset=offset - 3.5)
    ego = {"s": 50, "speed": 40}
    summary = drive("passive", road=TWO_WAY, ego=ego, vehicles=[other], step=0.2, duration=3).summary
    assert summary["collisions"] == (abs(offset) < 1.8)
    for report in summary["collision_reports"]:
        assert report["parties"] == ["ego", "other"]
        assert (report["time"], report["impact_speed"]) == pytest.approx(((s - 54.5) / 100, 100))


@SEEDED
@given(s=st.floats(100, 110), offset=st.floats(-1.14, 1.14))
def test_nobody_is_driven_through_at_the_longest_step(s, offset):
    ego, person = {"s": 50, "speed": 40}, {"s": s, "d": offset - 1.75}
    summary = drive("passive", ego=ego, pedestrians=[person], step=0.2, duration=3).summary
    assert summary["collision_reports"][0]["time"] == pytest.approx((s - 52.5) / 40)


def outline(row, grown):
    """Points round a box, as complex numbers."""
    corners = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j, 1 + 1j])
    unit = np.linspace(corners[:-1], corners[1:], 100).ravel()
    local = unit.real * (row["length"] / 2 + grown) + 1j * unit.imag * (row["width"] / 2 + grown)
    return row["x"] + 1j * row["y"] + local * np.exp(1j * row["heading"])


def overlap(a, b, grown):
    local = (outline(a, grown) - b["x"] - 1j * b["y"]) * np.exp(-1j * b["heading"])
    return ((abs(local.real) < b["length"] / 2) & (abs(local.imag) < b["width"] / 2)).any()


@settings(SEEDED, max_examples=25)
@given(radius=st.sampled_from([-40, 40, 150]), offset=st.floats(-1.6, 0), s=st.floats(330, 335))
def test_contacts_on_a_curve_agree_with_the_outlines(radius, offset, s):
    road = {"segments": [280, {"length": 100, "radius": radius}], "oncoming_lanes": 1}
    trucks = [scripted("a", 300, 10, kind="truck")]
    trucks.append(scripted("b", s, 10, kind="truck", oncoming=True, offset=offset))
    fine, coarse = (
        drive("passive", road=road, vehicles=trucks, step=step, duration=3) for step in (0.01, 0.2)
    )
    pairs = list(zip(rows(fine, "a"), rows(fine, "b"), strict=True))
    surely, possibly = (any(overlap(a, b, grown) for a, b in pairs) for grown in (-0.1, 0.1))
    assert surely <= fine.summary["other_collisions"] <= possibly
    assert surely <= coarse.summary["other_collisions"] <= possibly
