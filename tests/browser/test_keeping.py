"""Undo, reloads and links in the served page."""

import json

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from dashboard.saving import links
from tests.browser import driver
from tests.browser.driver import PATIENCE, KernelPage, LabPage, RewardPage, download, upload


def held_by(address):
    with links.decoded(address) as link:
        return json.dumps(link)


def test_a_spreadsheet_stays_out_of_links_and_comes_back_after_a_reload(page, url, chromium):
    page.goto(url)
    rewards = RewardPage(page)
    rewards.draw((0, 15), (4, 15))
    drawn = rewards.paths()
    rewards.button("Kernel lab").click()
    lab = KernelPage(page)
    table = pd.DataFrame({"x": np.arange(20_000), "other": 1, "y": np.arange(20_000) % 7 + 0.4321})
    with lab.stored():
        upload(page, "private.csv", table.to_csv(index=False).encode())
    with lab.stored():
        lab.button("Add an outlier").click()
    assert "#" not in page.url
    lab.button("Save or share").click()
    expect(page.get_by_text("include your own data")).to_be_visible()
    assert download(page, "Scene, to open later") == download(page, "Scene, to open later")
    page.keyboard.press("Escape")

    with lab.stored():
        lab.choose("Peak")
    lab.button("Save or share").click()
    link = page.get_by_label("Link to this scene").input_value()
    for shared in (held_by(link), held_by(page.url), download(page, "Scene, to open later").decode()):
        assert ".4321" not in shared and "paths" not in shared
    with driver.visitor(chromium) as other:
        other.goto(link)
        KernelPage(other)
        other.get_by_role("combobox", name="Data").click()
        expect(other.get_by_role("option")).not_to_contain_text(["Your data"])

    page.reload()
    KernelPage(page).select("Data", "Your data")
    expect(page.get_by_text("20,001 points.")).to_be_visible(timeout=PATIENCE)
    lab.button("Reset points").click()
    expect(page.get_by_text("20,000 points.", exact=True)).to_be_visible(timeout=PATIENCE)
    expect(page.get_by_role("combobox", name="Target")).to_be_visible()
    lab.button("Reward lab").click()
    assert RewardPage(page).paths() == drawn
    expect(lab.button("Undo")).to_be_disabled()


def test_rows_take_one_number_after_another_and_the_keys_undo_them(page, url):
    page.goto(url)
    lab = RewardPage(page)
    rows = page.get_by_label("Rows", exact=True)
    rows.click()
    for count in (12, 10):
        with lab.refit():
            page.keyboard.press("Control+a")
            page.keyboard.type(f"{count}\n")
        assert lab.shape == (count, 16)
    with lab.refit():
        page.keyboard.press("Control+z")
    expect(rows).to_have_value("12")
    lab.press("Redo")
    expect(lab.button("Redo")).to_be_disabled()
    for count in (12, 16):
        with lab.refit():
            page.keyboard.press("Control+z")
        assert lab.shape == (count, 16)
    assert len(lab.paths()) == 3


def test_a_lessons_steps_keep_their_work_and_their_own_undo(page, url):
    def painted(count):
        script = (
            "(n) => window.Bokeh && plot('board') && glyphData('board', 'image').image[0]?.filter(Boolean).length === n"
        )
        page.wait_for_function(script, arg=count, timeout=PATIENCE)

    def move(button, step):
        with lab.stored():
            lab.button(button).click()
        expect(page.get_by_text(f": {step} of 4")).to_be_visible()

    page.goto(f"{url}/dashboard?lesson=planning")
    lab = LabPage(page)
    board = page.locator("[aria-label^=Gridworld]")
    painted(1)
    for key in ("Enter", "Shift+ArrowLeft", "Enter"):
        board.press(key)
    painted(3)
    move("Next", 2)
    move("Back", 1)
    lab.button("Undo").click()
    painted(2)
    move("Next", 2)
    page.reload()
    page.wait_for_function("window.Bokeh && plot('board') && glyphData('board', 'image').image[0]?.includes(8)")
    move("Back", 1)
    painted(2)


def test_the_back_button_does_not_bring_an_older_drawing_back(page, url):
    for column in (14, 15):
        page.goto(f"{url}/dashboard?visit={column}")
        lab = RewardPage(page)
        with lab.stored():
            lab.draw((0, column), (3, column))
        page.wait_for_function("location.hash")
    page.go_back()
    assert len(RewardPage(page).paths()) == 5
