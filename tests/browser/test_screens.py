"""Every lab and lesson on a phone and on a small laptop, in both themes, in Chromium and in Firefox."""

import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dashboard import LessonLab
from tests.browser import driver, firefox

PHONE = {"width": 390, "height": 844}
LAPTOP = {"width": 1366, "height": 768}
SETTLING = 10  # seconds, at most, for a layout
SCRIPT = Path(__file__).with_name("screens.js").read_text("utf-8")


def eventually(read, is_right=bool, seconds=driver.PATIENCE / 1000):
    """The first reading that is right, or else the last."""
    deadline = time.monotonic() + seconds
    while not is_right(reading := read()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return reading


class Tour:
    """It starts on a system whose theme is dark, and collects what is wrong with each view."""

    def __init__(self, tab, url):
        self.tab = tab
        self.faults = []
        self._theme = "dark"
        self._sizes = [LAPTOP, PHONE]
        tab.set_viewport_size(LAPTOP)
        tab.goto(url)
        tab.evaluate(f"{SCRIPT}; null")
        self.wait("window.Bokeh?.documents[0]?.is_idle")

    def wait(self, condition):
        assert eventually(lambda: self.tab.evaluate(condition)), condition

    def press(self, text, selector="button"):
        self.wait(f"screens.press({selector!r}, {text!r})")

    def choose(self, chosen, wanted):
        self.press(chosen, "[role=combobox]")
        self.press(wanted, ".MuiMenuItem-root")
        self.wait("!screens.shown('.MuiMenuItem-root').length")

    def switch_theme(self):
        self.press("", "[aria-label='Toggle theme']")
        self._theme = "light" if self._theme == "dark" else "dark"

    def inspect(self, name, selector, text):
        """Once that text shows, and nothing is being fitted."""
        self.wait(f"screens.has({selector!r}, {text!r}) && !screens.isBusy()")
        self.tab.evaluate("screens.press('[aria-label=Pause]')")  # playing would only slow the test
        for size in self._sizes:
            self.tab.set_viewport_size(size)
            self._audit(name)
        self._sizes.reverse()  # the next view is built at the other size

    def inspect_both_themes(self, name, selector, text):
        self.inspect(name, selector, text)
        self.switch_theme()
        self.inspect(name, selector, text)

    def _audit(self, name):
        faults = eventually(lambda: self.tab.evaluate(f"screens.faults({self._theme!r})"), [].__eq__, SETTLING)
        self.faults += [f"{name}, {self.tab.evaluate('innerWidth')} px, {self._theme}: {fault}" for fault in faults]

    def visit_labs(self):
        self.inspect("Your map", "div", "Drag on the board")
        self.switch_theme()
        self.choose("Your map", "Highway")
        self.inspect_both_themes("Highway", "div", "the result")
        self.choose("Highway", "Town square")
        self.inspect("Town square", "div", "the result")
        self.choose("Town square", "Your map")  # its plots were out of the page when the theme changed
        self.inspect("Your map again", "div", "the grid, warped")
        self.press("Kernel lab")
        self.press("Stationary GP")
        self.press("Fixed bandwidth")
        self.inspect_both_themes("Kernel lab", "div", "RMS error")
        self.choose("Peak", "Cross")
        self.inspect_both_themes("Two inputs", "div", "along x₁")
        self.press("Arm lab")
        self.inspect_both_themes("Arm lab", "div", "Tracking error")
        self.press("Compare")
        self.inspect_both_themes("Compare", "div", "Regret 0.000")

    def visit_lessons(self, every_step):
        """The theme changes from one view to the next, so both are seen."""
        self.press("Lessons")
        for lesson in LessonLab().lessons.values():
            for step in range(1, len(lesson.steps) + 1):
                place = f"{lesson.title}: {step} of"
                self.wait(f"screens.has('small', {place!r})")
                if every_step or step == 1:
                    self.switch_theme()
                    self.inspect(place, "small", place)
                self.press("Next")


def test_every_lab_and_lesson_fits_in_chromium(page, url):
    page.emulate_media(color_scheme="dark")
    tour = Tour(page, url)
    tour.visit_labs()
    tour.visit_lessons(every_step=True)
    assert not tour.faults, "\n".join(tour.faults)


def test_every_lab_and_lesson_fits_in_firefox_and_the_board_takes_a_stroke(url, tmp_path):
    if not firefox.find_firefox():
        pytest.skip(f"no Firefox on PATH (looked for {', '.join(firefox.NAMES)})")
    with firefox.visitor(tmp_path) as tab:
        tour = Tour(tab, url)
        tour.wait("!screens.isBusy()")
        board = tab.evaluate("screens.shown('[aria-label^=Gridworld]')[0].getBoundingClientRect()")
        tab.drag((board["right"] - 5, board["top"] + 5), (board["right"] - 5, board["top"] + 100))
        tour.wait("glyphData('board', 'marker').marker.length === 8")  # a start and an end for each of four paths
        tour.visit_labs()
        tour.visit_lessons(every_step=False)
    assert not tour.faults + tab.faults, "\n".join(tour.faults + tab.faults)


def test_the_theme_follows_the_system_until_one_is_chosen_and_then_stays(page, url):
    body = page.locator("body")
    dark = "background-color", "rgb(18, 18, 18)"
    page.goto(url)
    driver.RewardPage(page)
    expect(body).not_to_have_css(*dark)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css(*dark)
    page.get_by_text("Save or share").click()
    close = page.get_by_role("dialog").locator(".MuiIconButton-root")
    expect(close).to_have_css("color", "rgba(255, 255, 255, 0.7)")
    close.click()

    page.get_by_label("Toggle theme").click()
    page.emulate_media(color_scheme="light")
    page.get_by_label("Toggle theme").click()
    page.reload()
    driver.RewardPage(page)
    expect(body).to_have_css(*dark)


def test_a_finger_scrolls_beside_the_board_and_over_a_plot_and_draws_on_the_board(chromium, url):
    with driver.visitor(chromium, viewport=PHONE, has_touch=True, is_mobile=True) as page:
        touches = page.context.new_cdp_session(page)
        main = page.locator(".main-scroll")

        def swipe(x, y, across, down):
            """Returns how far the page scrolled, and scrolls it back."""
            for step in range(9):
                finger = {"x": x + across * step / 8, "y": y + down * step / 8, "radiusX": 12, "radiusY": 12}
                kind = "touchMove" if step else "touchStart"
                touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
            page.wait_for_timeout(200)  # a finger that rests does not fling the page
            touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
            return main.evaluate("(main) => [main.scrollTop, main.scrollTo(0, 0)][0]")

        page.goto(url)
        lab = driver.RewardPage(page)
        x, y = lab.point((6, 15))
        assert swipe(x + 17, y, 0, -100) > 50
        with lab.refit():
            assert swipe(x + 6, y, 0, -45) == 0
        assert lab.paths()[3:] == [[(6, 15), (5, 15), (4, 15)]]

        page.get_by_text("Kernel lab").click()
        kernels = driver.KernelPage(page)
        position = page.get_by_text("Position x")
        expect(position).to_contain_text("0.4967")
        assert swipe(*kernels.screen_point("fit", -1.5, 0), 0, -100) > 50
        page.wait_for_timeout(300)
        assert position.inner_text().endswith("0.4967")
        swipe(*kernels.screen_point("fit", -1.8, 0), 80, 0)
        expect(position).to_contain_text("-0.")
        assert page.faults == []


def test_the_page_works_without_check_visibility_as_in_an_older_safari(page, url):
    page.add_init_script("delete Element.prototype.checkVisibility")
    page.goto(url)
    lab = driver.RewardPage(page)
    lab.draw((0, 15), (2, 15))
    with lab.refit():
        page.keyboard.press("Control+z")
    assert len(lab.paths()) == 3
    page.get_by_text("Save or share").click()
    assert driver.download(page, "Plots (PNG)").startswith(b"\x89PNG")
