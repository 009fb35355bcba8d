"""How long a person waits, in the served page and in JupyterLab: python -m benchmarks.page [served|notebook]."""

import sys
import tempfile
import time

import numpy as np

from tests.browser import driver

# From `event` on the page to the end of the frame in which `figure` first paints the server's answer.
STOPWATCH = """([event, name, parameter, figure]) => {
  window.lap = new Promise((resolve) => addEventListener(event, ({timeStamp}) => {
    let answered = false
    component(name).model.data.properties[parameter].change.connect(() => (answered = true))
    plot(figure).repainted.connect(() => answered && setTimeout(() => resolve(performance.now() - timeStamp)))
  }, {once: true, capture: true}))
}"""


def read_stopwatch(page):
    time.sleep(0.6)  # keeps the driver from competing for the processor meanwhile
    return page.evaluate("lap")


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
    for side in (16, 32, 64):
        time_strokes(lab, side, side, rng)
        time_playback(lab, f"{side} x {side}")
        if side == 32:
            for overlay in ("Policy", "Value", "Rollout"):
                lab.press(overlay)
            time_playback(lab, "32 x 32, all overlays")
            for overlay in ("Policy", "Value", "Rollout"):
                lab.press(overlay)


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


def served(chromium, folder):
    with driver.visitor(chromium) as page:
        for start, cache in (("first ever", folder), ("later", folder)):
            began = time.perf_counter()
            with driver.dashboard(folder, NUMBA_CACHE_DIR=cache) as url:
                page.goto(url)
                lab = driver.RewardPage(page)
                print(f"  {start + ' start to a playing example':46s} {time.perf_counter() - began:11.1f} s")
                if start == "later":
                    time_reward_lab(lab)
                began = time.perf_counter()
                lab.button("Kernel lab").click()
                lab = driver.KernelPage(page)
                print(f"  {start + ' opening of the Kernel lab':46s} {time.perf_counter() - began:11.1f} s")
                if start == "later":
                    time_kernel_lab(lab)


def notebook(chromium, folder):
    for name, open_lab, measure in (
        ("RewardLab", driver.RewardPage, time_reward_lab),
        ("KernelLab", driver.KernelPage, time_kernel_lab),
    ):
        with (
            driver.visitor(chromium, viewport={"width": 1600, "height": 1100}) as page,
            driver.jupyterlab(folder, page, [f"from dashboard import {name}\n{name}()"]) as run,
        ):
            run(0)
            measure(open_lab(page))


if __name__ == "__main__":
    with driver.browser() as chromium:
        for host in (served, notebook):
            if host.__name__ in (sys.argv[1:] or [host.__name__]):
                print(host.__name__)
                with tempfile.TemporaryDirectory() as folder:
                    host(chromium, folder)
