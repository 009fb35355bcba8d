import re

import numpy as np
from playwright.sync_api import expect

from dashboard.lessons.shelf import BUILT_IN
from tests.browser.driver import PATIENCE, LabPage, RewardPage, upload
from tests.dashboard.lessons.test_lessons import LESSON


def reading(page, name):
    return page.locator(f"[data-reading={name}]").first


def test_every_lesson_opens_in_view_with_numbers_in_its_equations(page, url):
    page.goto(f"{url}/dashboard?lab=lessons")
    for number, title in enumerate((lesson.title for lesson in BUILT_IN.values()), 1):
        if number > 1:
            LabPage(page).select("Lesson", f"{number}. {title}")
        expect(page.get_by_text(f"{title}: 1 of")).to_be_visible(timeout=PATIENCE)
        expect(page.locator("[data-reading]", has_not_text=re.compile(r"\d"))).to_have_count(0, timeout=PATIENCE)
        expect(page.locator("math").last).to_be_in_viewport(ratio=0.99)


def test_a_reward_painted_by_keyboard_spreads_and_survives_a_reload(page, url):
    page.goto(f"{url}/dashboard?lesson=planning")
    lab, scrubber = LabPage(page), page.get_by_label("Iteration")
    expect(scrubber).to_be_enabled(timeout=PATIENCE)
    with lab.answered("Player", "reel"):
        page.locator("[aria-label^=Gridworld]").press("Enter")
    for key in ("End", "Home", "ArrowRight", "ArrowRight"):
        scrubber.press(key)
    expect(reading(page, "sweep")).to_have_text("2")
    lab.painted()
    assert (lab.heat("value") > 0).sum() == 10  # two rewards, and the cells beside them
    page.wait_for_url(re.compile("#scene="))
    page.reload()
    page.wait_for_function("window.Bokeh && plot('board') && glyphData('board', 'image').image[0]?.includes(2)")


def test_a_link_opens_a_step_and_hides_controls(page, url):
    page.goto(f"{url}/dashboard?lesson=inverse&step=3&hide=menu,tools")
    lab = RewardPage(page)
    expect(reading(page, "reward_change")).to_have_text("0.0", timeout=PATIENCE)
    for name in ("Undo", "Kernel lab", "Save or share"):
        expect(lab.button(name)).to_be_hidden()
    lab.painted()
    before = lab.heat("board")
    with lab.answered("Player", "still"):
        page.get_by_role("slider").first.press("End")
    assert np.corrcoef(before.ravel(), lab.heat("board").ravel())[0, 1] < -0.99
    expect(reading(page, "policy_change")).to_have_text("0.000000000")
    page.goto(f"{url}/dashboard?lesson=nope")
    expect(page.get_by_text("There is no lesson 'nope'")).to_be_visible(timeout=PATIENCE)


def test_closer_looks_take_the_board_and_give_it_back(page, url):
    page.goto(url)
    lab = RewardPage(page)
    lab.skip_to_end()
    reward = lab.heat("board")
    with lab.answered("Player", "still"):
        lab.select("Board shows", "Where should I draw next?")
    expect(lab.notice).to_contain_text("pink ring")
    page.touchscreen.tap(*lab.point((8, 2)))  # a stray tap is explained, beside the words
    expect(lab.notice).to_contain_text(re.compile("at least two cells.*pink ring"))
    assert np.nanmin(lab.heat("board")) > -1e-6 > np.nanmin(reward)
    with lab.answered("Player", "still"):
        lab.select("Board shows", "Explain a cell")
    page.touchscreen.tap(*lab.point((8, 6)))
    expect(page.locator("section", has_text="Row 8, column 6")).to_contain_text(re.compile(r"water\d+%▼"))
    with lab.refit():
        lab.select("Board shows", "Reward")
    np.testing.assert_array_equal(lab.heat("board"), reward)


def test_a_lesson_file_opens_from_any_tab(page, url):
    page.goto(url)
    RewardPage(page)
    page.locator("input[type=file]").set_input_files(
        {"name": "a.toml", "mimeType": "text/plain", "buffer": LESSON.encode()}
    )
    expect(page.get_by_role("heading", name="Round the wall")).to_be_visible(timeout=PATIENCE)
    expect(reading(page, "likelihood")).to_have_text(re.compile(r"−\d"), timeout=PATIENCE)
    expect(page.get_by_text("Save or share")).to_be_visible()
    upload(page, "b.toml", LESSON.replace("[scene]", 'hide = ["menu"]\n[scene]').encode())
    expect(page.get_by_text("Save or share")).to_be_hidden(timeout=PATIENCE)
