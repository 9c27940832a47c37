import copy
import math
import os
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pygame
import pytest

from passlane.simulator.errors import InputError
from passlane.simulator.layout import Layout, Light, Segment, lay_out, poses
from passlane.simulator.records import table
from passlane.simulator.state import CAR, KINDS, LYING_LENGTH, PARKED, PEDESTRIAN, SIZES, Actor
from passlane.simulator.view import sketch, style, window
from passlane.simulator.view.camera import Camera
from passlane.simulator.view.chart import arrange, chart
from passlane.simulator.view.frame import Dashboard, Frame
from passlane.simulator.view.painter import Painter
from passlane.simulator.view.playback import Playback, between
from passlane.simulator.view.scene import draw_scene
from passlane.simulator.view.text import lettering, paragraph
from passlane.simulator.view.video import recording
from passlane.simulator.view.window import Window, show

SMALL = (600, 150)
STATES = ("cruise", "follow", "emergency", "overtake.prepare", "overtake.pass")
BOARD = Dashboard(
    STATES,
    (("cruise", "follow"), ("follow", "overtake.prepare")),
    "follow",
    "cruise",
    "gap 2 s",
    1,
    0.8,
    False,
)
STRAIGHT = (Segment(3000),)
BEND = (Segment(50), Segment(400, 1 / 100, 1 / 100))
ODD_TEXTS = ["", " ", "\0", "\u0301", "\u200b", "a\nb\tc", "\ud800", "日本語 😀", "W" * 5000, "word " * 900]


def frame_of(*others, ego=(), segments=STRAIGHT, road=(), **fields):
    """The ego at s = 100 on a two-way road. Each actor is a dict of the fields that differ from a car's."""
    record, sections = lay_out(Layout(segments, **{"oncoming_lanes": 1, **dict(road)}))
    actors = table_of([dict(ego), *others])
    actors["x"], actors["y"], heading = poses(sections, actors["s"], actors["d"])
    actors["heading"] = heading + math.pi * (actors["direction"] < 0)
    return Frame(**{"title": "test", "time": 0.0, **fields}, road=record, sections=sections, actors=actors)


def table_of(rows):
    actors = table(Actor, len(rows))
    for serial, (actor, row) in enumerate(zip(actors, rows, strict=True)):
        actor["length"], actor["width"] = SIZES[row.get("kind", CAR)]
        for field, value in {
            "s": 100,
            "d": -1.75,
            "speed": 20,
            "direction": 1,
            "serial": serial,
            **row,
        }.items():
            actor[field] = value
    return actors


def episode(ticks, step):
    return (frame_of(ego={"s": 100 + 20 * n * step}, time=n * step) for n in range(ticks))


def spots(pixels, colour, tolerance=12):
    """The x and y of the pixels of a colour, as complex numbers."""
    y, x = np.nonzero(abs(pixels.astype(int) - colour).max(axis=2) <= tolerance)
    return x + 1j * y


def found(frame, colour):
    """Where a colour shows in the scene, in metres: real ahead of the ego, imaginary to its left."""
    surface = pygame.Surface((1280, 400), depth=32)
    camera = Camera(frame, surface.get_rect(), 1.0)
    draw_scene(surface, camera, frame, label_size=0)
    ego = camera.point(frame.actors["x"][0], frame.actors["y"][0])
    return (spots(pygame.surfarray.array3d(surface).swapaxes(0, 1), colour) - ego).conj() / camera.scale


def python(code, **variables):
    """Start a script that can import this file, with only the display variables given."""
    names = "DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "PYGAME_HIDE_SUPPORT_PROMPT"
    environment = {name: value for name, value in os.environ.items() if name not in names} | variables
    start = f"import sys, passlane.simulator.view; sys.path.append({str(Path(__file__).parent)!r})"
    code = f"{start}\nfrom test_view import *\n{code}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-u", "-c", code], env=environment, **pipes)


@pytest.mark.parametrize("variables", [{}, {"SDL_VIDEODRIVER": "dummy"}])
def test_frames_show_the_scene_without_a_display_and_nothing_is_printed(variables):
    code = """
pixels = Painter().pixels(frame_of(dashboard=BOARD))
assert all(len(spots(pixels, colour)) > 100 for colour in (style.ASPHALT, style.GRASS, style.ACCENT))
assert not window.has_display() and not pygame.display.get_init()
"""
    process = python(code, **variables)
    assert (*process.communicate(timeout=60), process.returncode) == ("", "", 0)


def test_pixels_are_fresh_and_equal_the_surface():
    painter, frame = Painter((601, 150)), frame_of()
    first, second = painter.pixels(frame), painter.pixels(frame)
    assert (first.shape, first.dtype, first.flags.c_contiguous) == ((150, 601, 3), np.uint8, True)
    assert not np.shares_memory(first, second)
    assert first.tobytes() == second.tobytes() == pygame.image.tobytes(painter.draw(frame), "RGB")


def test_a_painter_survives_copying_and_pygame_quit():
    painter, frame = Painter(zoom=2.0), frame_of(dashboard=BOARD)
    before = painter.pixels(frame)
    pygame.quit()
    assert (painter.pixels(replace(frame, title="never drawn before")) != before).any()
    for twin in copy.deepcopy(painter), pickle.loads(pickle.dumps(painter)):
        assert (twin.pixels(frame) == before).all()


@pytest.mark.parametrize(
    ("car", "lit"),
    [
        ({"acceleration": -0.4}, False),
        ({"acceleration": -0.6}, True),
        ({"speed": 0}, True),
        ({"speed": 0, "kind": PARKED}, False),
    ],
)
def test_brake_lights_show_at_the_back(car, lit):
    lamps = found(frame_of({"s": 120, **car}), style.DANGER)
    assert bool(len(lamps)) == lit
    assert (abs(lamps.real - (20 - 4.5 / 2)) < 0.6).all()


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("signal", [1, -1])
def test_an_indicator_blinks_on_the_side_that_the_car_will_move_to(direction, signal):
    frame = frame_of({"s": 120, "direction": direction, "signal": signal})
    lamps = found(frame, style.CAUTION)
    assert len(lamps) and (signal * lamps.imag > 0.5).all()
    assert not len(found(replace(frame, time=0.6), style.CAUTION))


@pytest.mark.parametrize("side", [1, -1])
def test_the_centre_line_is_on_the_offside_and_solid_where_passing_is_banned(side):
    frame = frame_of(ego={"d": -1.75 * side}, road={"keep_left": side < 0, "no_passing": [(130, 300)]})
    line = found(frame, style.CENTRE_LINE)
    assert (abs(line.imag - 1.75 * side) < 0.4).all()
    painted = set(np.floor(line.real).tolist())
    assert painted >= set(range(30, 60)) and 8 <= len(painted & set(range(29))) <= 16


@pytest.mark.parametrize(("time", "colour"), [(1, style.GO), (11, style.CAUTION), (14, style.DANGER)])
def test_a_traffic_light_shows_its_colour(time, colour):
    frame = frame_of(road={"lights": [Light(130, 10, 3, 10, 0)]}, time=time)
    assert [lamp for lamp in style.LIGHTS if len(found(frame, lamp))] == [colour]


def test_a_slippery_road_is_darker():
    assert len(found(frame_of(road={"friction": 0.5}), style.WET_ASPHALT)) > 50_000
    assert len(found(frame_of(), style.WET_ASPHALT)) < 1000


@pytest.mark.parametrize("s", [-500, 100, 250, 420, 5000])
def test_travel_is_left_to_right_all_round_a_bend_and_past_the_ends(s):
    frame = frame_of({"s": s + 20, "acceleration": -3}, ego={"s": s}, segments=BEND)
    assert abs(found(frame, style.DANGER).mean() - 18) < 2
    assert np.ptp(found(frame, style.ASPHALT).real) > 80


def test_every_kind_has_its_own_picture():
    frames = [frame_of({"s": 120, "kind": kind}) for kind in range(len(KINDS)) if kind != PARKED]
    frames.append(frame_of({"s": 120, "kind": PEDESTRIAN, "length": LYING_LENGTH}))
    frames[-1].actors["walk"]["lying"][1] = True
    assert len({Painter(SMALL).pixels(frame).tobytes() for frame in [frame_of(), *frames]}) == len(frames) + 1


@pytest.mark.parametrize("size", [(1, 1), (40, 900), SMALL, (768, 432), (1920, 1080)])
@pytest.mark.parametrize("zoom", [0.0, 1.0, 100.0])
def test_the_ego_is_in_view_on_the_widest_road_at_any_size_and_zoom(size, zoom):
    wall = {"s": 130, "d": 20, "length": 5000}
    road = {"lanes": 8, "oncoming_lanes": 8}
    frame = frame_of(wall, ego={"d": -26.25}, segments=BEND, road=road, path=np.zeros((5, 2)), crashed=True)
    pixels = Painter(size, zoom).pixels(frame)
    assert pixels.shape == (size[1], size[0], 3)
    if min(size) > 100:
        assert len(spots(pixels[size[1] // 8 : size[1] * 7 // 8], style.ACCENT, 60))


def test_the_radar_shows_an_oncoming_car_long_before_the_scene_does():
    def radar_x(s):
        return spots(Painter().pixels(frame_of({"s": s, "d": 1.75, "direction": -1})), style.CAUTION).real

    assert radar_x(400).mean() + 100 < radar_x(800).mean()
    assert not len(radar_x(2000))


@pytest.mark.parametrize("state", STATES)
def test_only_the_active_state_is_lit(state):
    picture = chart(STATES, BOARD.transitions, state, "cruise", (740, 180), 1.0)
    leaves, _ = arrange(STATES, picture.get_size())
    colours = {leaf: picture.get_at((rect.left + 6, rect.centery))[:3] for leaf, rect in leaves.items()}
    assert [leaf for leaf, colour in colours.items() if max(colour) > 200] == [state]


def test_a_rewired_chart_is_laid_out_without_overlaps():
    states = (*STATES, *(f"s{n}" for n in range(9)), *(f"park.deep.s{n}" for n in range(8)))
    leaves, boxes = arrange(states, (740, 180))
    rects = list(leaves.values())
    assert all(pygame.Rect(0, 0, 740, 180).contains(rect) for rect in rects)
    assert all(len(rect.collidelistall(rects)) == 1 for rect in rects)
    for parent, box in boxes.items():
        assert all(box.colliderect(rect) == leaf.startswith(parent) for leaf, rect in leaves.items())


@pytest.mark.parametrize(
    "change",
    [
        {"probability": 0.2},
        {"probability": math.nan},
        {"reason": "another"},
        {"waiting_for": "a gap"},
        {"warning": True},
        {"previous_state": ""},
        {"state": "not in the chart"},
    ],
)
def test_the_dashboard_shows_every_thought(change):
    usual, changed = (
        Painter().pixels(frame_of(dashboard=board)) for board in (BOARD, replace(BOARD, **change))
    )
    assert (usual != changed).any()


@pytest.mark.parametrize("text", ODD_TEXTS, ids=range(len(ODD_TEXTS)))
def test_any_text_fits(text):
    assert lettering(text, 15, style.WHITE, 100).get_width() <= 100
    assert paragraph(text, 15, style.WHITE, 300, 3).get_width() == 300
    board = replace(BOARD, states=(text,), state=text, reason=text, waiting_for=text)
    frame = frame_of({"s": 120}, names=("ego", text), title=text, ending=text, dashboard=board)
    for size in SMALL, (1280, 720):
        assert len(spots(Painter(size).pixels(frame), style.ASPHALT)) > 10_000


def test_a_cache_forgets_the_pictures_used_longest_ago():
    side = math.isqrt(sketch.CACHE_PIXELS // 3)
    picture = sketch.cached(lambda name: pygame.Surface((side, side)))
    old, recent = picture("old"), picture("recent")
    picture("new")
    assert picture("recent") is recent and picture("old") is not old


def test_poses_are_interpolated_but_a_newcomer_does_not_slide_in():
    before, after = frame_of({"s": 50}), frame_of({"s": 900, "serial": 7}, {}, ego={"s": 104}, time=0.2)
    before.actors["heading"][0], after.actors["heading"][0] = math.pi - 0.1, 0.3 - math.pi
    middle = between(before, after, 0.25)
    assert (middle.time, *middle.actors["x"]) == pytest.approx((0.05, 101, 50))
    assert middle.actors["heading"][0] == pytest.approx(math.pi)
    assert before.actors["x"][0] == pytest.approx(100)


def test_playback_reads_lazily_and_steps_to_whole_ticks():
    frames = episode(10, 0.1)
    playback = Playback(frames)
    playback.advance(2.5)
    assert playback.frame.time == pytest.approx(0.25)
    playback.step()
    assert playback.frame.time == pytest.approx(0.3)
    assert len(list(frames)) == 5


@pytest.fixture
def unseen(monkeypatch):
    pygame.display.quit()
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    yield
    pygame.display.quit()


def test_keys(unseen):
    view = Window(Painter(SMALL))
    view.present(frame_of())

    def press(*keys):
        for key in keys:
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
        view.poll()
        return view

    assert press(pygame.K_SPACE).paused and not press(pygame.K_SPACE).paused
    assert press(pygame.K_RIGHT, pygame.K_PERIOD).steps == 2 and view.paused
    assert press(*[pygame.K_UP] * 9).speed == 8 and press(*[pygame.K_DOWN] * 9).speed == 0.25
    assert press(pygame.K_PLUS).painter.zoom > 1 > press(pygame.K_MINUS, pygame.K_MINUS).painter.zoom
    pygame.event.post(pygame.event.Event(pygame.MOUSEWHEEL, y=1))
    assert press().painter.zoom == pytest.approx(1) and not view.dismissed
    assert press(pygame.K_q).dismissed
    assert pickle.loads(pickle.dumps(view)) == view


def test_show_returns_by_itself_after_the_last_frame(unseen, monkeypatch):
    monkeypatch.setattr(window, "HOLD", 0.05)
    assert show(episode(10, 0.01), 0.01) is True
    assert not pygame.display.get_init()


def test_a_real_window_obeys_real_keys(display):
    code = """
import faulthandler; faulthandler.dump_traceback_later(60, exit=True)  # a paused window never ends
present = Window.present
def spy(self, frame):
    present(self, frame)
    print(pygame.display.get_wm_info()["window"])
    print(self.paused, self.speed, self.painter.size[0])
Window.present = spy
assert window.has_display()
print("finished", show(episode(300, 0.1), 0.1))
"""

    def xdotool(*words):
        subprocess.run(["xdotool", *words], env=os.environ | {"DISPLAY": display}, check=True, timeout=30)

    with python(code, DISPLAY=display) as process:
        try:
            handle = process.stdout.readline().strip()
            assert "False 1.0 1280\n" in process.stdout
            xdotool("windowfocus", "--sync", handle, "windowsize", handle, "900", "600")
            xdotool("key", "Up")
            assert "False 2.0 900\n" in process.stdout
            xdotool("key", "space")
            assert "True 2.0 900\n" in process.stdout
            xdotool("key", "Escape")
            assert "finished False\n" in process.stdout
        finally:
            process.kill()


def watch(path):
    """A video's length in seconds, and its last picture."""
    reader = imageio_ffmpeg.read_frames(str(path))
    about = next(reader)
    *_, last = reader
    return about["duration"], np.frombuffer(last, np.uint8).reshape(*about["size"][::-1], 3)


@pytest.mark.parametrize("name", ["a.gif", "b c%d.GIF", "a.Mp4"])
@pytest.mark.parametrize("step", [0.01, 0.2])
def test_a_video_plays_in_real_time_and_ends_on_the_last_frame(tmp_path, name, step):
    *frames, last = episode(round(1.2 / step), step)
    with recording(tmp_path / name, step) as add:
        for frame in *frames, replace(last, dashboard=replace(BOARD, warning=True)):
            add(frame)
    assert [file.name for file in tmp_path.iterdir()] == [name]
    duration, picture = watch((tmp_path / name).rename(tmp_path / f"plain{name[-4:]}"))
    assert duration == pytest.approx(1.2, abs=0.1)
    assert len(spots(picture, style.DANGER)) > 1000


def test_a_failed_recording_leaves_the_old_file(tmp_path):
    path = tmp_path / "old.mp4"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), recording(path, 0.1) as add:
        add(frame_of())
        raise KeyboardInterrupt
    with pytest.raises(InputError, match="no frames"), recording(path, 0.1):
        pass
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_another_format_is_refused_before_any_frame(tmp_path):
    with pytest.raises(InputError, match=r"a\.avi: .*\.gif or \.mp4"):
        recording(tmp_path / "a.avi", 0.1).__enter__()
    assert not list(tmp_path.iterdir())
