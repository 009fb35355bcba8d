"""The preview of a file that is not clean."""

import io

import numpy as np
from openpyxl import Workbook
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE, KernelPage, RewardPage, upload
from tests.dashboard.test_drafts import WALKS, table_of


def test_tracks_without_a_header_are_opened_from_menus(page, url):
    page.goto(url)
    lab = RewardPage(page)
    dialog = page.get_by_role("dialog")
    upload(page, "walks.txt", table_of(WALKS, separator=" "))
    expect(dialog).to_contain_text("which column holds x", timeout=PATIENCE)
    expect(lab.button("Open it")).to_be_disabled()
    for role, column in (("Episode", "column 1"), ("x", "column 3"), ("y", "column 4")):
        lab.select(role, column)
        expect(dialog.locator("th", has_text=column).locator("small")).to_contain_text(role)
    expect(dialog).to_contain_text("2 episodes in 16 rows")
    lab.button("Open it").click()
    expect(page.get_by_text("Demonstrations: 2")).to_be_visible(timeout=PATIENCE)
    page.wait_for_function("plot('states') && glyphData('states', 'marker').marker.join() === 'circle,star,star'")


def test_a_date_order_is_asked_in_words_and_can_be_changed_afterwards(page, url):
    page.goto(f"{url}/dashboard?lab=kernel")
    lab = KernelPage(page)
    dialog = page.get_by_role("dialog")
    rows = [(f"0{day}/02/2024", day) for day in range(1, 7)]
    upload(page, "log.csv", table_of([*rows, ("Total", 21)], "<b>day,y\n"))
    expect(dialog).to_contain_text("the day or the month first", timeout=PATIENCE)
    expect(dialog).not_to_contain_text("dayfirst")
    for order, shown, last in (("day first", "2024-02-06", 5), ("month first", "2024-06-02", 152)):
        lab.select("Date order", order)
        expect(dialog.locator("table")).to_contain_text(shown)
        expect(dialog.locator("table")).to_contain_text("<b>day")
        expect(dialog).to_contain_text("Row 8: it is a total")
        lab.button("Open it").click()
        page.wait_for_function(f"glyphData('fit', 'y').x.at(-1) === {last}", timeout=PATIENCE)
        lab.button("See how it was read").click()


def test_a_reward_that_explains_little_says_so(page, url):
    page.goto(url)
    RewardPage(page)
    rng = np.random.default_rng(0)
    walks = 8 + np.cumsum(rng.choice([[0, 1], [0, -1], [1, 0], [-1, 0]], (30, 7)), axis=1)
    rows = [(number, *cell) for number, walk in enumerate(walks) for cell in walk]
    upload(page, "random.csv", table_of(rows, "episode,row,column\n"))
    expect(page.get_by_text("The reward explains little")).to_be_visible(timeout=PATIENCE)


def test_each_sheet_finds_its_own_header_and_an_empty_one_can_be_left(page, url):
    book = Workbook()
    for name, rows in (
        ("Long", [["Title"], ["a", "b"], *WALKS]),
        ("Short", [["c", "d"], (1, 2), (3, 5)]),
        ("Empty", []),
    ):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row[-2:])
    book.save(content := io.BytesIO())
    page.goto(f"{url}/dashboard?lab=kernel")
    lab = KernelPage(page)
    lab.button("Add an outlier").click()
    expect(lab.button("Undo")).to_be_enabled()
    upload(page, "book.xlsx", content.getvalue())
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("16 points", timeout=PATIENCE)
    page.keyboard.press("Control+z")
    for menu, choice, result in (
        ("Header", "Row 3", "15 points"),
        ("Sheet", "Empty", "no rows"),
        ("Sheet", "Short", "2 points"),
    ):
        lab.select(menu, choice)
        expect(dialog).to_contain_text(result)
    lab.button("Cancel").click()
    assert len(lab.data("fit", "y")) == 251
