"""How long a person waits, in the served page and in JupyterLab: python -m benchmarks.page [served|notebook]."""

import io
import re
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import Event, Thread
from urllib.parse import urljoin
from urllib.request import urlopen

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from dashboard.irl.catalogue import WORLDS
from tests.browser import driver

# From `event` on the page to the end of the frame in which `figure` first paints the server's answer.
STOPWATCH = """([event, name, parameter, figure]) => {
  window.lap = new Promise((resolve) => addEventListener(event, ({timeStamp}) => {
    let answered = false
    component(name).model.data.properties[parameter].change.connect(() => (answered = true))
    plot(figure).repainted.connect(() => answered && setTimeout(() => resolve(performance.now() - timeStamp)))
  }, {once: true, capture: true}))
}"""
FORECAST_STOPWATCH = """() => {
  window.lap = new Promise((resolve) => addEventListener("pointermove", ({timeStamp}) => {
    const stop = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)))
    component("Board").model.data.properties.ahead.change.connect(stop)
  }, {once: true, capture: true}))
}"""

# From the last click to the end of the frame in which the board of a new stage first paints a step after step 0.
FIRST_MOVE = """() => {
  const before = component("Player").model
  let clicked
  addEventListener("click", ({timeStamp}) => (clicked = timeStamp), {capture: true})
  window.lap = new Promise((resolve) => {
    const timer = setInterval(() => {
      const player = component("Player")
      if (!player || player.model === before || !plot("board")) return
      clearInterval(timer)
      const hasMoved = () => player.container.querySelector("input").value > 0
      plot("board").repainted.connect(() => hasMoved() && setTimeout(() => resolve(performance.now() - clicked)))
    }, 20)
  })
}"""


def read_stopwatch(page):
    time.sleep(0.6)  # keeps the driver from competing for the processor meanwhile
    return page.evaluate("Promise.race([lap, new Promise((resolve) => setTimeout(resolve, 15000, NaN))])")


def report(what, times):
    print(f"  {what:46s} median {np.median(times):4.0f} ms, worst {max(times):4.0f} ms", flush=True)


def time_strokes(lab, rows, columns, rng):
    lab.resize(rows, columns)
    lab.press("Clear")
    goal, waits = (rows // 3, 2 * columns // 3), []
    for number in range(12):
        if number % 4 == 0 and number:
            lab.press("Clear")
        lab.page.evaluate(STOPWATCH, ["pointerup", "Player", "reel", "board"])
        lab.drag((rows - 1, rng.integers(columns)), (rng.integers(rows), rng.integers(columns)), goal)
        waits.append(read_stopwatch(lab.page))  # the next stroke interrupts playback, as a person's does
    report(f"{rows} x {columns}: release to first new frame", waits)


def time_trips(lab, rng):
    def anywhere():
        return tuple(rng.integers(16, size=2))

    lab.resize(16, 16)
    lab.press("Clear")
    with lab.refit():
        lab.select("Paths", "Each has its own goal")
    for _ in range(9):
        lab.draw((0, rng.integers(16)), anywhere(), (15, rng.integers(16)))
    waits = []
    for _ in range(12):
        lab.page.evaluate(STOPWATCH, ["pointerup", "Player", "reel", "board"])
        lab.drag((rng.integers(16), 0), anywhere(), (rng.integers(16), 15))
        waits.append(read_stopwatch(lab.page))
        lab.press("Undo")
    report("16 x 16, 10 trips: release to first new frame", waits)

    lab.skip_to_end()
    lab.page.mouse.move(*lab.point((8, 0)))
    lab.page.mouse.down()
    waits = []
    for column in range(1, 13):
        lab.page.evaluate(FORECAST_STOPWATCH)
        lab.page.mouse.move(*lab.point((8, column)))
        waits.append(read_stopwatch(lab.page))
    report("16 x 16, 9 trips: pointer to forecast", waits)
    with lab.refit():
        lab.page.mouse.up()
    with lab.refit():
        lab.select("Paths", "Share a goal")


def time_playback(lab, label):
    page = lab.page
    for speed in ("30", "60"):
        lab.skip_to_end()
        page.get_by_label("Speed").select_option(speed)
        page.evaluate("() => { window.logs = ['board', 'warp', 'terms'].map(logPaints) }")
        lab.button("Play").click()
        last = int(lab.scrubber.get_attribute("max"))
        page.wait_for_function(f"logs[0].length > 1 && logs.every((log) => log.at(-1)?.step === {last})", polling=500)
        painted = [{entry["step"]: entry["time"] for entry in log} for log in page.evaluate("logs")]
        skipped = max(last + 1 - len(times) for times in painted)
        rate = 1000 * (last - 1) / (painted[0][last] - painted[0][1])
        print(
            f"  {label + ': playback set to ' + speed:46s} {rate:4.1f} steps/s, {skipped} of {last} skipped", flush=True
        )
    page.get_by_label("Speed").select_option("15")


def time_reward_lab(lab):
    rng = np.random.default_rng(7)
    time_trips(lab, np.random.default_rng(8))
    for side in (16, 32, 64):
        time_strokes(lab, side, side, rng)
        time_playback(lab, f"{side} x {side}")
        time_lenses(lab, f"{side} x {side}")
        if side == 32:
            for overlay in ("Policy", "Value", "Rollout"):
                lab.press(overlay)
            time_playback(lab, "32 x 32, all overlays")
            for overlay in ("Policy", "Value", "Rollout"):
                lab.press(overlay)
    time_worlds(lab)


def time_kernel_lab(lab):
    page, mouse = lab.page, lab.page.mouse
    lab.choose("Doppler")
    for label in ("Strength a0", "Noise (", "Width ("):
        at, waits = lab.slider(label), []
        with lab.redraw():
            mouse.move(*at(0.02))
            mouse.down()
        for share in np.linspace(0.1, 1, 10):
            page.evaluate(STOPWATCH, ["mousemove", "Screen", "picture", "fit"])
            mouse.move(*at(share))
            waits.append(read_stopwatch(page))
        report(f"1,000 points: '{label.strip(' (')}' moved to redrawn", waits)
        page.evaluate(
            """() => {
              window.paints = logPaints("fit")
              addEventListener("mousemove", (event) => (window.lastMove = event.timeStamp), true)
            }"""
        )
        for share in (1, 0, 1, 0, 0.45):
            mouse.move(*at(share), steps=40)
        mouse.up()
        page.wait_for_timeout(2000)
        print(f"  {'    after a fast drag, settled in':46s} {page.evaluate('paints.at(-1).time - lastMove'):11.0f} ms")


def time_answer(lab, what, act, component="Player", parameter="reel", event="pointerup", figure="board"):
    """To the first paint of the answer."""
    lab.page.evaluate(STOPWATCH, [event, component, parameter, figure])
    act()
    print(f"  {what:46s} {read_stopwatch(lab.page):11.0f} ms", flush=True)


@contextmanager
def timed(what):
    """With the driver's own delays, so only for long waits."""
    began = time.perf_counter()
    yield
    print(f"  {what:46s} {time.perf_counter() - began:11.1f} s", flush=True)


def time_lenses(lab, label):
    for lens in ("Uncertainty", "Where should I draw next?", "Explain a cell", "Shaping"):
        lab.page.get_by_role("combobox", name="Board shows").click()
        time_answer(lab, f"{label}: {lens}", lab.page.get_by_text(lens, exact=True).last.click, parameter="still")
    at = lab.slider("Amount")
    time_answer(lab, f"{label}: Amount", lambda: lab.page.mouse.click(*at(0.7)), parameter="still", event="mousedown")
    with lab.answered("Player", "still"):
        lab.page.mouse.click(*lab.slider("Amount")(0.1))  # the words above it may have moved it
    with lab.refit():
        lab.select("Board shows", "Reward")


def time_worlds(lab):
    for world in ("Binary world", "Object world", "Highway"):
        lab.page.evaluate(FIRST_MOVE)
        with timed(f"{world}: chosen to all frames"):
            lab.select("World", world)
            expect(lab.notice).to_contain_text(WORLDS[world].about, timeout=driver.PATIENCE)
            expect(lab.page.get_by_text(re.compile("is the result"))).to_be_visible(timeout=driver.PATIENCE)
            lab.loaded()
        report(f"{world}: chosen to first moving frame", [read_stopwatch(lab.page)])


def time_arm_lab(lab):
    at = lab.slider("Random movements")
    for share in (0.4, 0.9):
        click = partial(lab.page.mouse.click, *at(share))
        time_answer(lab, f"Arm: movements at {share:.0%} to playing", click, event="pointerdown", figure="learned")


def time_lessons(lab):
    for step in (2, 3, 4):
        time_answer(lab, f"Lesson 1: to step {step}", lab.button("Next").click, figure="value")


def opened(words):
    def wait(page):
        expect(page.get_by_text(re.compile(words)).last).to_be_visible(timeout=driver.PATIENCE)
        return driver.LabPage(page)

    return wait


def time_upload(page):
    x = np.random.default_rng(7).uniform(size=20_000)
    table = "x,y\n" + "\n".join(f"{each},{np.sin(9 * each) + 1e3 * each % 0.1}" for each in x)
    with timed("Upload of 20,000 points to redrawn"), driver.LabPage(page).answered("Screen", "picture"):
        page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "", "buffer": table.encode()})


def time_workbook(page):
    """Meanwhile another visitor asks for a small file, again and again, so any freeze of the server shows."""
    table = pd.DataFrame(np.random.default_rng(7).random((20_000, 30))).add_prefix("x")
    table.to_excel(book := io.BytesIO(), index=False)
    waits = []
    is_open = Event()

    def knock():
        while not is_open.wait(0.02):
            began = time.perf_counter()
            urlopen(urljoin(address, "/favicon.ico")).read()
            waits.append(1000 * (time.perf_counter() - began))

    address = page.url
    Thread(target=knock, daemon=True).start()
    what = f"Upload of a workbook of {book.tell() / 1e6:.0f} MB to redrawn"
    with timed(what), driver.LabPage(page).answered("Screen", "picture"):
        driver.upload(page, "a.xlsx", book.getvalue())
    page.wait_for_timeout(3000)  # while it is stored for a reload
    is_open.set()
    report("    another visitor's wait meanwhile", waits)


LABS = {  # by class: its tab, what waits until it is ready, and what times it
    "RewardLab": ("Reward lab", driver.RewardPage, time_reward_lab),
    "CompareLab": ("Compare", opened(r"% (deep|ridge|one layer)\)"), lambda _lab: None),
    "ArmLab": ("Arm lab", opened("Tracking error"), time_arm_lab),
    "LessonLab": ("Lessons", opened(r"^of [1-9]\d$"), time_lessons),
    "KernelLab": ("Kernel lab", driver.KernelPage, time_kernel_lab),
}


def served(chromium, folder):
    for start in ("First ever", "Later"):
        with driver.visitor(chromium) as page, ExitStack() as server:
            with timed(f"{start}: command to a playing example"):
                page.goto(server.enter_context(driver.dashboard(folder, NUMBA_CACHE_DIR=folder)))
                driver.RewardPage(page)
            for tab, open_lab, measure in LABS.values():
                with timed(f"{start}: opening {tab}"):
                    driver.LabPage(page).button(tab).click()
                    lab = open_lab(page)
                if start == "Later":
                    measure(lab)
            time_upload(page)
            time_workbook(page)


def notebook(chromium, folder):
    for name, (_, open_lab, measure) in LABS.items():
        with (
            driver.visitor(chromium, viewport={"width": 1600, "height": 1100}) as page,
            driver.jupyterlab(folder, page, [f"from dashboard import {name}\n{name}()"]) as run,
        ):
            with timed(f"Cell to a working {name}"):
                run(0)
                lab = open_lab(page)
            measure(lab)


if __name__ == "__main__":
    with driver.browser() as chromium:
        for host in (served, notebook):
            if host.__name__ in (sys.argv[1:] or [host.__name__]):
                print(host.__name__)
                with tempfile.TemporaryDirectory() as folder:
                    host(chromium, folder)
