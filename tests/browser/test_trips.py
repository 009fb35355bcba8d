import numpy as np
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE, RewardPage, pixels, upload
from tests.dashboard.irl.test_trips import LINKS, PLACES, TRACKS, VISITS, picture


def pinkness(locator):
    red, green, blue = np.moveaxis(pixels(locator), -1, 0)
    return ((red > 220) & (green < 160) & (blue > 170)).sum()


def test_a_growing_stroke_is_forecast_until_it_is_released(page, url):
    page.goto(url)
    lab = RewardPage(page)
    with lab.refit():
        lab.select("Paths", "Each has its own goal")
    expect(lab.notice).to_contain_text("all end in one place")
    page.mouse.move(*lab.point((1, 1)))
    page.mouse.down()
    with lab.answered("Board", "ahead"):
        page.mouse.move(*lab.point((3, 3)))
    assert pinkness(lab.board) > 200
    with lab.refit():
        page.mouse.up()
    assert pinkness(lab.board) == 0
    assert len(lab.paths()) == 4


def test_tracks_lie_over_a_picture_and_come_back_after_a_reload(page, url):
    page.goto(url)
    lab = RewardPage(page)
    with lab.stored():
        upload(page, "tracks.csv", TRACKS)
    expect(page.get_by_text("Click two places")).to_be_visible(timeout=PATIENCE)
    with lab.stored():
        upload(page, "square.png", picture())
    edges = page.get_by_label("Picture’s left, right, bottom, top")
    with lab.stored():
        edges.fill("9, 15, -1, 5")
        edges.press("Enter")
    is_in_place = "plot('states') && glyphData('states', 'url').w[0] === 6"
    page.wait_for_function(is_in_place)
    page.reload()
    page.wait_for_function(is_in_place, timeout=PATIENCE)
    expect(page.get_by_role("combobox", name="Paths")).to_have_text("Each has its own goal")


def test_a_network_is_coloured_and_shows_routes_between_two_clicks(page, url):
    page.goto(url)
    lab = RewardPage(page)
    upload(page, "links.csv", LINKS)
    lab.select("Links run", "Both ways")
    expect(page.get_by_text("8 links between 4 places")).to_be_visible()
    page.get_by_role("dialog").get_by_role("button", name="Open").click()
    expect(page.get_by_text("no demonstrations yet")).to_be_visible()
    upload(page, "places.csv", PLACES)
    expect(page.get_by_text("now have coordinates")).to_be_visible()
    upload(page, "visits.csv", VISITS)
    expect(page.get_by_text("Links: 8. Trips: 3.")).to_be_visible(timeout=PATIENCE)
    expect(page.get_by_role("combobox", name="Paths")).to_be_hidden()
    lab.loaded()
    page.mouse.click(*lab.screen_point("states", 0, 0))
    expect(page.get_by_text("Now click where it ends")).to_be_visible()
    page.mouse.click(*lab.screen_point("states", 3, 1))
    page.wait_for_function("glyphData('states', 'xs').xs.length === 20")
    assert page.evaluate("glyphData('states', 'xs').xs.every((xs) => xs[0] === 0 && xs.at(-1) === 3)")
    assert (lab.data("states", "x0", "reward") < 0).all()
    assert np.isfinite(lab.data("states", "x0")).sum() == 8
