"""Opening, reloading, sharing and downloading in the served page."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from dashboard import ArmLab, KernelLab, PlanningLab
from model import irl
from tests.browser import driver
from tests.browser.driver import PATIENCE, KernelPage, LabPage, RewardPage, download, pixels, upload

MARKUP = "<img src=x onerror=boom()>"


def test_a_drawing_survives_a_reload_a_link_a_file_and_an_export(page, url, chromium, tmp_path):
    page.goto(url)
    lab, entries = RewardPage(page), page.evaluate("history.length")
    with lab.stored():
        lab.draw((0, 15), (4, 15))
    drawn = lab.paths()
    page.wait_for_function("location.hash")
    assert page.evaluate("history.length") == entries
    lab.button("Toggle theme").click()
    page.wait_for_function("plot('terms').model.background_fill_color !== '#fff'")
    page.reload()
    lab = RewardPage(page)
    expect(lab.button("Undo")).to_be_disabled()
    lab.skip_to_end()
    assert lab.paths() == drawn
    reward = lab.heat("board")

    lab.button("Save or share").click()
    link, scene = page.get_by_label("Link to this scene").input_value(), download(page, "Scene, to open later")
    table = pd.read_csv(io.BytesIO(download(page, "Reward, policy")))
    np.testing.assert_allclose(table.reward, reward.ravel()[table.state], atol=1e-5)
    picture = np.asarray(Image.open(io.BytesIO(download(page, "Plots (PNG)"))).convert("RGB"))
    assert picture.shape[1] > 1200
    assert (abs(picture.astype(int) - (0xFD, 0xE7, 0x25)).max(2) < 12).sum() > 1000  # the goal's yellow
    assert (picture[50:85, :170].max(2) < 120).sum() > 200  # the board's heading
    (slides := tmp_path / "run.html").write_bytes(download(page, "for slides"))

    with driver.visitor(chromium) as other:
        other.goto(link)
        expect(other.get_by_role("button", name="Undo")).to_be_enabled(timeout=PATIENCE)
        theirs = RewardPage(other)
        assert theirs.paths() == drawn
        theirs.press("Clear")
        upload(other, "cut.json", scene[:200])
        expect(other.get_by_text("cut.json was not opened")).to_contain_text("cut short")
        with theirs.refit():
            upload(other, "scene.json", scene)
        assert theirs.paths() == drawn
        other.evaluate("(address) => { location.href = address }", link[:-30])
        expect(other.get_by_text("The link is cut short")).to_be_visible()
        assert theirs.paths() == drawn

        other.goto(slides.as_uri())
        expect(other.get_by_text("Step 9", exact=True).or_(other.get_by_text("Step 2"))).to_be_visible(timeout=PATIENCE)
        other.get_by_label("Optimiser step").press("End")
        theirs.painted()
        np.testing.assert_allclose(theirs.heat("board"), reward, rtol=2e-3)
        assert pixels(other.locator(".plot").first).std() > 20
        assert other.faults == []


def test_a_map_and_tracks(page, url, tmp_path):
    page.goto(url)
    lab = RewardPage(page)
    upload(page, "empty.csv", b"")
    expect(page.get_by_text("That file is empty")).to_be_visible()
    with open(huge := tmp_path / "huge.csv", "wb") as file:
        file.truncate(51_000_000)
    page.locator("input[type=file]").set_input_files(huge)
    expect(page.get_by_text("over 50 MB")).to_be_visible()
    with lab.refit():
        upload(page, "map.txt", b"....#\r\n.~..#\r\n.....")
    assert lab.shape == (3, 5)
    tracks = b"Track;Time;X;Y\na;0;0,5;1\na;1;20,5;9\nb;0;2;19,5\nb;1;20,5;9"
    upload(page, "tracks.csv", tracks)
    expect(page.get_by_text("The last step is the result")).to_be_visible(timeout=PATIENCE)
    lab.skip_to_end()
    read = irl.read_tracks(tracks)
    np.testing.assert_allclose(
        lab.data("states", "reward"), irl.fit(irl.DGPIRL(), read.grid.task, read.trips).reward, atol=1e-5
    )
    assert lab.data("states", "reward", "x").max() == pytest.approx(20.5)


def test_a_table_in_the_kernel_lab(page, url):
    page.goto(f"{url}/dashboard?lab=kernel")
    lab, rng = KernelPage(page), np.random.default_rng(0)
    table = pd.DataFrame(
        {"Day": pd.date_range("2024-01-01", periods=900), MARKUP: rng.random(900), "y": rng.random(900)}
    )
    table[MARKUP] = table[MARKUP].astype(object).mask(table.index == 3, MARKUP)
    with lab.redraw():
        upload(page, "log.csv", table.to_csv(index=False).encode())
    expect(page.get_by_text("900 points.", exact=True)).to_be_visible()
    lab.select("Target", MARKUP)
    page.get_by_text("1 row was left out").click()
    expect(page.get_by_text(f"Row 5: {MARKUP} is")).to_be_visible()
    page.wait_for_function("glyphData('fit', 'y').y.length === 899")

    lab.button("Save or share").click()
    expect(page.get_by_text("too big for a link")).to_be_visible()
    assert len(json.loads(download(page, "Scene, to open later"))["own"]["y"]) == 899
    page.reload()
    expect(page.get_by_text("899 points.")).to_be_visible(timeout=PATIENCE)


@pytest.mark.parametrize(
    ("make", "scrubber", "figure", "column"),
    [
        (lambda: KernelLab(2000 + np.arange(40) / 4, np.sin(np.arange(40) / 5)), "EM iteration", "fit", "mean"),
        (lambda: KernelLab(dataset="Cross"), "EM iteration", "surface", "weight"),
        (ArmLab, "Time step", "learned", "trail"),
        (PlanningLab, "Iteration", "board", "value"),
    ],
)
def test_every_player_exports_slides(page, tmp_path, make, scrubber, figure, column):
    make().export(path := tmp_path / "run.html")
    page.goto(path.as_uri())
    page.get_by_label(scrubber).press("End", timeout=PATIENCE)
    lab = LabPage(page)
    lab.painted()
    assert np.ptp(lab.data(figure, column)) > 0.3 and pixels(page.locator(".plot").first).std() > 5
    if figure == "fit":  # years keep their fractions
        np.testing.assert_array_equal(lab.data("fit", "y", "x"), 2000 + np.arange(40) / 4)
