"""Starts real servers and drives the labs as a person would. The benchmarks use it too."""

import io
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
SERVE = (sys.executable, "-m", "panel", "serve", "dashboard", "--address=localhost")
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
ELSEWHERE = re.compile(r"https?://(?!localhost:|127\.0\.0\.1:)")
PATIENCE = 60_000  # ms; enough for numba's first compilation on a slow machine

# Finds a figure's view by name, and logs each paint with the step that the player shows.
PROBE = """
window.plot = (name) => [...Bokeh.index.all_views()].findLast((view) => view.model.name === name)
window.component = (name) =>
  [...Bokeh.index.all_views()].findLast((view) => view.model.class_name === name && view.el.getClientRects().length)
window.glyphData = (name, column) => plot(name).model.renderers.map((r) => r.data_source.data).find((d) => column in d)
window.storedScenes = () => Object.entries(sessionStorage).filter(([key]) => !key.endsWith("address")).sort().join()
window.logPaints = (name) => {
  const [log, view, counter] = [[], plot(name), component("Player")?.container.querySelector(".step")]
  view.repainted.connect(() => {
    const step = Number(counter?.textContent.slice(5))
    const {x_range, y_range, renderers} = view.model
    const colours = renderers[0].glyph.color_mapper
    const scales = [x_range.end, y_range.start, y_range.end, colours?.low, colours?.high]
    log.push({step, time: performance.now(), scales})
  })
  return log
}
"""


def find_browser():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(), args=[ONLY_LOOPBACK])


@contextmanager
def visitor(chromium, **options):
    """A page at 1366 x 768 that cannot reach other machines. `page.faults` lists attempts to, and crashes."""
    context = chromium.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
    context.add_init_script(PROBE)
    page = context.new_page()
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(error.stack))

    def note(request):
        if ELSEWHERE.match(request.url):
            page.faults.append(f"requested {request.url}")

    context.on("request", note)  # a route would switch the browser's cache off
    try:
        yield page
    finally:
        context.close()


def free_port():
    with socket.create_server(("localhost", 0)) as reserved:
        return reserved.getsockname()[1]


@contextmanager
def listening(command, port, log, **options):
    """Yields the process once it listens on `port`. It ends afterwards, with those that it has started."""
    with open(log, "w") as output:
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT, **options)
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("localhost", port)) == 0:
                    break
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{Path(log).read_text()}")
            time.sleep(0.05)
        yield process
    finally:
        if process.poll() is None:
            children = process.children()
            process.terminate()
            process.wait(30)
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()


@contextmanager
def _server(command, log, **options):
    port = free_port()
    with listening([*command, f"--port={port}"], port, log, **options):
        yield f"http://localhost:{port}"


def dashboard(folder, command=SERVE, cwd=ROOT, **env):
    return _server(command, Path(folder) / "server.log", cwd=cwd, env=os.environ | env)


@contextmanager
def jupyterlab(folder, page, cells):
    """Opens a notebook of `cells` in JupyterLab, and yields a function that runs one and returns its output."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, Path(folder) / "lab.ipynb")
    token = secrets.token_hex()
    command = [
        sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", f"--IdentityProvider.token={token}",
        "--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly", "--LabApp.expose_app_in_browser=True",
    ]  # fmt: skip
    private = {f"JUPYTER{name}_DIR": str(Path(folder) / name) for name in ("_CONFIG", "_RUNTIME", "LAB_WORKSPACES")}

    def run(index):
        cell = page.locator(".jp-Notebook .jp-CodeCell").nth(index)
        page.evaluate(
            """async (index) => {
              jupyterapp.shell.currentWidget.content.activeCellIndex = index
              await jupyterapp.commands.execute("notebook:run-cell")
            }""",
            index,
        )
        return cell.locator(".jp-OutputArea")

    with _server(command, Path(folder) / "server.log", cwd=folder, env=os.environ | private) as url:
        page.goto(f"{url}/lab/tree/lab.ipynb?token={token}")
        idle = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        page.wait_for_function(idle, timeout=PATIENCE)
        yield run
        page.goto("about:blank")


def pixels(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("RGB")).astype(int)


def upload(page, name, content):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def download(page, label):
    with page.expect_download(timeout=PATIENCE) as pending:
        page.get_by_text(label).click()
    return pending.value.path().read_bytes()


class LabPage:
    def __init__(self, page):
        self.page = page
        self.notice = page.locator("[role=status]:visible:not(output)").last

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def data(self, figure, column, other=None):
        """A column of what a figure draws, or an `other` from the same source."""
        script = "([figure, column, wanted]) => Array.from(glyphData(figure, column)[wanted])"
        return np.array(self.page.evaluate(script, [figure, column, other or column]), float)

    def heat(self, figure):
        """A square board's numbers, from the top row down."""
        values = np.array(self.page.evaluate("(name) => Array.from(glyphData(name, 'image').image[0])", figure))
        return values.reshape(int(len(values) ** 0.5), -1)[::-1]

    def line(self, figure):
        script = (
            "(name) => Array.from(plot(name).model.renderers.find((r) => r.glyph.type === 'Line').data_source.data.y)"
        )
        return np.array(self.page.evaluate(script, figure))

    def screen_point(self, figure, x, y):
        return self.page.evaluate(
            """([name, x, y]) => {
              const {el, frame} = plot(name), {left, top} = el.getBoundingClientRect()
              return [left + frame.x_scale.compute(x), top + frame.y_scale.compute(y)]
            }""",
            [figure, x, y],
        )

    def slider(self, label):
        """A function from a share of the slider's length to a point on screen."""
        box = (
            self.page.locator(".MuiFormControl-root:visible", has_text=label).locator(".MuiSlider-rail").bounding_box()
        )
        return lambda share: (box["x"] + share * box["width"], box["y"] + box["height"] / 2)

    def select(self, label, option):
        self.page.get_by_role("combobox", name=re.compile(f"^{label}")).click()
        self.page.locator(".MuiMenuItem-root").get_by_text(option, exact=True).last.click()
        expect(self.page.locator(".MuiMenu-root")).to_be_hidden()

    @contextmanager
    def stored(self):
        """Waits, after the block, for the tab's storage to change."""
        self.page.evaluate("() => { window.storedBefore = storedScenes() }")
        yield
        self.page.wait_for_function("storedScenes() !== storedBefore", polling=50, timeout=PATIENCE)

    def painted(self):
        self.page.evaluate("async () => { for (const _ of 'four') await new Promise(requestAnimationFrame) }")

    @contextmanager
    def answered(self, component, parameter):
        """Waits, after the block, for the server to send that component something new."""
        current = f"component('{component}')?.model.data.{parameter}"
        self.page.evaluate(f"() => {{ window.before = {current} }}")
        yield
        self.page.wait_for_function(f"{current} !== window.before", polling=50, timeout=PATIENCE)
        self.painted()


class RewardPage(LabPage):
    def __init__(self, page):
        super().__init__(page)
        self.board = page.locator("[aria-label^=Gridworld]")
        self.scrubber = page.get_by_label("Optimiser step")
        expect(self.scrubber).to_be_enabled(timeout=PATIENCE)
        self.loaded()

    @property
    def shape(self):
        return tuple(map(int, re.findall(r"\d+", self.board.get_attribute("aria-label"))))

    @property
    def step(self):
        return int(self.page.get_by_text(re.compile(r"^Step \d+$")).inner_text().split()[1])

    def point(self, cell):
        expect(self.board).to_be_visible()  # switching labs takes a round trip to the server
        box, (rows, columns) = self.board.bounding_box(), self.shape
        return box["x"] + box["width"] * (cell[1] + 0.5) / columns, box["y"] + box["height"] * (cell[0] + 0.5) / rows

    @contextmanager
    def refit(self):
        """Waits, after the block, for the player to hold all of a new fit."""
        with self.answered("Player", "reel"):
            yield
        self.loaded()

    def loaded(self):
        self.page.wait_for_function(
            """() => {
              const {done, total, frames} = JSON.parse(component("Player")?.model.data.reel?.layout ?? "{}")
              return done && (frames.length > total || !total)
            }""",
            polling=50,
            timeout=PATIENCE,
        )
        self.painted()

    def choose(self, tool):
        self.button(tool).click()
        self.page.wait_for_function("(tool) => component('Board').model.data.tool === tool", arg=tool.lower())

    def drag(self, *cells):
        """One jump of the mouse to each cell: the fastest stroke there is."""
        first, *rest = [self.point(cell) for cell in cells]
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point)
        self.page.mouse.up()

    def draw(self, *cells):
        with self.refit():
            self.drag(*cells)

    def press(self, name):
        with self.refit():
            self.button(name).click()

    def resize(self, rows, columns):
        for label, count, present in zip(("Rows", "Columns"), (rows, columns), self.shape, strict=True):
            if count != present:
                with self.refit():
                    self.page.get_by_label(label, exact=True).fill(str(count))
                    self.page.keyboard.press("Enter")

    def skip_to_end(self):
        self.loaded()
        self.scrubber.press("Home")
        self.scrubber.press("End")
        self.painted()

    def paths(self):
        """The white lines on the board, as lists of (row, column)."""
        lines = self.page.evaluate(
            """() => plot("board").model.renderers
              .filter(({glyph: g}) => g.type === "Line" && g.line_color.value === "white" && g.line_width.value === 3)
              .map(({data_source: {data}}) => Array.from(data.x, (x, i) => [data.y[i], x]))[0]"""
        )
        paths, top = [[]], self.shape[0] - 1
        for y, x in lines:
            if np.isnan(x):
                paths.append([])
            else:
                paths[-1].append((top - int(y), int(x)))
        return paths[:-1]

    def colours(self):
        """The colour on screen near the corner of each cell, where no path or mark covers it."""
        image, (rows, columns) = pixels(self.board), self.shape
        down = ((np.arange(rows) + 0.14) * image.shape[0] / rows).astype(int)
        across = ((np.arange(columns) + 0.27) * image.shape[1] / columns).astype(int)
        return image[down[:, None], across]

    def brightness(self):
        """Rises with the reward."""
        return self.colours() @ (0.2, 0.7, 0.1)


class KernelPage(LabPage):
    def __init__(self, page):
        super().__init__(page)
        expect(page.get_by_text("b0 =")).to_be_visible(timeout=PATIENCE)

    def redraw(self):
        return self.answered("Screen", "picture")

    def choose(self, dataset):
        with self.redraw():
            self.select("Data", dataset)
