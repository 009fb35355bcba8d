from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import RewardPage, pixels

WALL_GREY, MARKER_ORANGE = (0x9A, 0xA0, 0xA8), (0xFF, 0x9D, 0x42)


@pytest.fixture
def lab(page, url):
    page.goto(url)
    return RewardPage(page)


def brightest(lab):
    lab.skip_to_end()
    return np.unravel_index(lab.brightness().argmax(), lab.shape)


def figure(lab, name):
    return lab.page.evaluate_handle("(name) => plot(name).el", name).as_element()


def is_connected(path):
    return all(abs(np.subtract(here, there)).sum() == 1 for here, there in pairwise(path))


def test_opens_playing_with_everything_in_view_in_both_themes(lab):
    expect(lab.button("Pause")).to_be_visible()
    expect(lab.page.get_by_text("Step 9", exact=True).or_(lab.page.get_by_text("Step 2"))).to_be_visible(timeout=15_000)
    expect(lab.notice).to_contain_text("Drag on the board")
    boxes = [each.bounding_box() for each in (lab.board, figure(lab, "warp"), lab.scrubber, figure(lab, "terms"))]
    assert all(box["x"] + box["width"] <= 1366 and box["y"] + box["height"] <= 768 for box in boxes)
    assert min(boxes[0]["height"], boxes[1]["height"]) >= 480
    assert lab.page.locator(".main-scroll").evaluate("(main) => main.scrollHeight <= main.clientHeight")

    assert brightest(lab) == (5, 11)
    brightness = lab.brightness()
    assert brightness[13:15, 12:15].max() < brightness[12, 12:15].min()  # the pond that no path went near

    lab.button("Toggle theme").click()
    lab.page.wait_for_function("plot('terms').model.background_fill_color !== '#fff'")
    assert brightest(lab) == (5, 11)
    assert np.median(pixels(figure(lab, "terms"))) < 60


def test_drawing_refits_and_history_works(lab):
    lab.press("Clear")
    with lab.refit():
        lab.page.keyboard.press("Control+z")
    assert len(lab.paths()) == 3
    lab.press("Clear")
    expect(lab.notice).to_contain_text("no paths yet")
    lab.draw((1, 2), (12, 9))
    (path,) = lab.paths()
    assert (path[0], path[-1], len(path)) == ((1, 2), (12, 9), 19)
    assert is_connected(path)
    assert abs(np.subtract(brightest(lab), (12, 9))).max() <= 1

    lab.drag((4, 13))
    expect(lab.notice).to_contain_text("at least two cells")
    assert lab.paths() == [path]

    lab.choose("Erase")
    lab.draw(path[5])
    assert lab.paths() == []
    lab.press("Undo")
    assert lab.paths() == [path]
    lab.press("Redo")
    assert lab.paths() == []

    lab.choose("Path")
    with lab.refit():
        for column in range(12):
            lab.drag((0, column), (8, column))
    lab.page.wait_for_function("component('Board').model.data.answered === 15")
    lab.skip_to_end()
    assert [each[0] for each in lab.paths()] == [(0, column) for column in range(12)]


def test_walls_stop_strokes_and_cover_paths(lab):
    drawn = lab.paths()
    lab.choose("Wall")
    lab.draw((3, 13), (11, 13))
    lab.skip_to_end()
    assert (lab.colours()[3:12, 13] == WALL_GREY).all()

    lab.draw((9, 11))
    expect(lab.notice).to_contain_text("1 path is under a wall")
    assert lab.paths() == drawn[:2]
    lab.press("Undo")
    assert lab.paths() == drawn

    lab.choose("Path")
    lab.draw((7, 15), (7, 10))
    expect(lab.notice).to_contain_text("A wall stopped that path")
    assert lab.paths()[-1] == [(7, 15), (7, 14)]
    lab.draw((7, 15), (7, 10), (1, 10), (1, 9))  # the path slides along the wall and round its end
    path = lab.paths()[-1]
    assert path[-1] == (1, 9)
    assert is_connected(path)
    assert not {(row, 13) for row in range(3, 12)} & set(path)


def test_touch_and_keys_draw(lab):
    lab.press("Clear")
    touch = lab.page.context.new_cdp_session(lab.page)
    with lab.refit():
        for kind, cells in (
            ("touchStart", [(14, 2)]),
            ("touchMove", [(9, 2)]),
            ("touchMove", [(3, 2)]),
            ("touchEnd", []),
        ):
            points = [dict(zip("xy", lab.point(cell), strict=True)) for cell in cells]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert lab.paths() == [[(row, 2) for row in range(14, 2, -1)]]

    with lab.refit():
        for key in ("ArrowDown", "Escape", "Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowUp", "Enter"):
            lab.board.press(key)
    assert lab.paths()[1] == [(4, 3), (4, 4), (4, 5), (3, 5)]
    with lab.refit():
        lab.board.press("Control+z")
    assert len(lab.paths()) == 1


def test_the_player_shows_every_step_on_every_plot_with_scales_still(lab):
    lab.skip_to_end()
    last, final_mesh = lab.step, pixels(figure(lab, "warp"))
    lab.button("Previous step").click()
    assert lab.step == last - 1
    lab.scrubber.press("Home")
    lab.painted()
    assert np.ptp(lab.brightness()[14, :4]) == 0
    assert len(np.unique(lab.data("warp", "reward", "x"))) == 16  # the mesh is the grid
    assert abs(pixels(figure(lab, "warp")) - final_mesh).mean() > 10
    lab.button("Next step").click()
    assert lab.step == 1

    lab.skip_to_end()
    lab.page.get_by_label("Speed").select_option("60")
    lab.page.evaluate("() => { window.logs = ['board', 'warp', 'terms'].map(logPaints) }")
    lab.button("Play").click()
    lab.page.wait_for_function(f"logs[2].length > 2 && logs[2].at(-1).step === {last}")
    expect(lab.button("Play")).to_be_visible()
    for log in lab.page.evaluate("logs"):
        assert {entry["step"] for entry in log} == set(range(last + 1))
        assert len({tuple(entry["scales"]) for entry in log}) == 1


def test_hovering_links_a_cell_and_its_latent_point(lab):
    lab.skip_to_end()
    latent = np.column_stack([lab.data("warp", "reward", axis) for axis in "xy"])

    def ring_centre():
        lab.painted()
        ring = np.argwhere((pixels(lab.page) == MARKER_ORANGE).all(2))[:, ::-1]
        return [side.mean(0) for side in (ring[ring[:, 0] < 520], ring[(ring[:, 0] > 530) & (ring[:, 0] < 1050)])]

    for cell, from_board in (((4, 10), True), ((14, 2), False)):
        points = lab.point(cell), lab.screen_point("warp", *latent[16 * cell[0] + cell[1]])
        lab.page.mouse.move(*points[not from_board], steps=3)
        expect(lab.page.get_by_text(f"Row {cell[0]}, column {cell[1]}: reward")).to_be_visible()
        np.testing.assert_allclose(ring_centre(), points, atol=2.5)


def test_overlays(lab):
    lab.skip_to_end()
    last, plain = lab.step, pixels(lab.board)
    lab.press("Policy")
    assert (abs(pixels(lab.board) - plain).max(2) > 40).mean() > 0.02
    lab.press("Policy")
    np.testing.assert_array_equal(pixels(lab.board)[3:-3, 3:-3], plain[3:-3, 3:-3])  # but for the frame

    lab.press("Value")
    expect(lab.page.get_by_text("Value of each cell")).to_be_visible()
    assert abs(pixels(lab.board) - plain).mean() > 20
    lab.press("Value")

    lab.press("Rollout")
    lab.draw((1, 14))
    lab.page.mouse.move(0, 0)
    lab.painted()
    pink = np.argwhere((pixels(lab.board) == (0xFF, 0x7A, 0xC8)).all(2)) * 16 // plain.shape[0]
    assert {(1, 14), (5, 11)} <= set(map(tuple, pink))
    assert (lab.step, len(lab.paths())) == (last, 3)


def test_the_painted_board_always_fills_the_drawing_surface(lab):
    def check():
        lab.skip_to_end()
        rows, columns = lab.shape
        for cell in ((0, 0), (rows - 1, columns - 1)):
            painted = lab.screen_point("board", cell[1], rows - 1 - cell[0])
            assert painted == pytest.approx(lab.point(cell), abs=2)
        assert (lab.colours().min(2) < 200).mean() > 0.9  # no part is left white

    for shape in ((15, 16), (16, 16), (15, 40), (40, 15)):
        lab.resize(*shape)
        check()
    lab.page.set_viewport_size({"width": 1100, "height": 620})
    check()


def test_the_world_can_be_reshaped(lab):
    lab.resize(16, 30)
    lab.skip_to_end()
    box = lab.board.bounding_box()
    assert box["width"] / box["height"] == pytest.approx(30 / 16, rel=0.01)
    lab.press("Clear")
    lab.choose("Mud")
    lab.draw((3, 20), (4, 20))
    lab.choose("Path")
    lab.draw((12, 3), (9, 27))
    assert abs(np.subtract(brightest(lab), (9, 27))).max() <= 1
    for setting in ("Slip", "Discount"):
        before = lab.data("warp", "reward")
        with lab.refit():
            lab.page.mouse.click(*lab.slider(setting)(0.5))
        lab.skip_to_end()
        assert abs(lab.data("warp", "reward") - before).max() > 0.1

    for label, typed in (("Rows", "500"), ("Columns", "")):
        field = lab.page.get_by_label(label, exact=True)
        before = field.input_value()
        field.fill(typed)
        field.press("Enter")
        expect(lab.notice).to_contain_text(f"A board has 2 to 64 {label.lower()}")
        expect(field).to_have_value(before)
    assert lab.shape == (16, 30)
    assert len(lab.paths()) == 1
