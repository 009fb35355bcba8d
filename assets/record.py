"""Records the manual's animation, screenshots and tutorial charts from the product itself: python -m assets.record."""

import io
import re
import shutil
import tempfile
from contextlib import chdir
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser import driver

SIZE = (1024, 576)
ASSETS = Path(__file__).resolve().parent


def record(page):
    """Yields (screenshot, milliseconds). The script steps the player, so that a slow capture drops nothing."""
    lab = driver.RewardPage(page)

    def shot(duration):
        return Image.open(io.BytesIO(page.screenshot())).convert("RGB").resize(SIZE, Image.LANCZOS), duration

    def play():
        lab.scrubber.press("Home")
        lab.scrubber.blur()
        page.mouse.move(0, 0)
        for _ in range(min(int(lab.scrubber.get_attribute("max")), 15)):
            lab.painted()
            yield shot(130)
            lab.button("Next step").dispatch_event("click")
        lab.skip_to_end()
        lab.scrubber.blur()
        yield shot(1300)

    yield from play()
    waypoints = [(15, 9), (12, 11), (11, 13), (10, 15)]
    page.mouse.move(*lab.point(waypoints[0]))
    page.mouse.down()
    for here, there in pairwise(waypoints):
        for cell in np.linspace(here, there, 4)[1:]:
            page.mouse.move(*lab.point(cell))
            yield shot(90)
    with lab.refit():
        page.mouse.up()
    yield from play()

    lab.button("Kernel lab").click()
    kernels = driver.KernelPage(page)
    at = kernels.slider("Width (")
    yield shot(900)
    page.mouse.move(*at(0.34))
    page.mouse.down()
    for share in (0.5, 0.6, 0.7, 0.8, 0.9, 0.7, 0.5, 0.3, 0.1, 0.34):
        with kernels.redraw():
            page.mouse.move(*at(share))
        page.wait_for_timeout(200)
        yield shot(900 if share == 0.34 else 260)


def save(frames, durations, path):
    """One palette for all frames, so that only what changes is stored."""
    palette = Image.fromarray(np.vstack(frames[::9])).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    first.save(path, save_all=True, append_images=rest, duration=list(durations), loop=0, optimize=True)


def photograph_labs(page, url):
    def photograph(name):
        page.mouse.move(0, 0)
        page.wait_for_timeout(1500)
        Image.open(io.BytesIO(page.screenshot())).convert("RGB").save(ASSETS / f"{name}.png", optimize=True)

    def visit(query, words):
        page.goto(f"{url}/dashboard?{query}")
        expect(page.get_by_text(words).first).to_be_visible(timeout=driver.PATIENCE)

    visit("lab=reward", "Drag on the board")
    driver.RewardPage(page).skip_to_end()
    photograph("reward")
    visit("lab=compare", "Regret 0.000")
    expect(page.locator("progress:visible")).to_have_count(0, timeout=driver.PATIENCE)
    photograph("compare")
    visit("lab=kernel", "b0 =")
    photograph("kernel")
    visit("lab=arm", "Tracking error")
    photograph("arm")
    visit("lesson=planning", "Notice")
    page.wait_for_timeout(4000)
    photograph("planning")

    visit("lesson=trips&step=2", "Where is it going?")
    lab = driver.RewardPage(page)
    lab.skip_to_end()
    page.mouse.move(*lab.point((7, 0)))
    page.mouse.down()
    with lab.answered("Board", "ahead"):
        page.mouse.move(*lab.point((7, 3)))
    page.screenshot(path=ASSETS / "trips.png")


def follow_tutorials(folder):
    code = re.findall(r"```python\n(.*?)```", (ASSETS.parent / "docs" / "start.md").read_text("utf-8"), re.DOTALL)
    with chdir(folder):
        exec("\n".join(code), {})
    for picture in Path(folder).glob("*.png"):
        shutil.copy(picture, ASSETS)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, driver.dashboard(folder) as url, driver.browser() as chromium:
        with driver.visitor(chromium) as page:
            page.goto(url)
            save(*zip(*record(page), strict=True), ASSETS / "demo.gif")
        with driver.visitor(chromium) as page:
            photograph_labs(page, url)
        follow_tutorials(folder)
