"""The labs outside `panel serve dashboard`: in JupyterLab, and from an installed wheel."""

import subprocess
import sys

import numpy as np
from playwright.sync_api import expect

from tests.browser import driver


def test_both_labs_work_in_jupyterlab_and_python_reads_them(page, tmp_path):
    cells = [
        "from dashboard import KernelLab, RewardLab\nlab = RewardLab()\nlab",
        "print(lab.paths[-1], lab.reward.shape)",
        "lab.drawing = lab.drawing.erased([(1, 1)])",
        "kernels = KernelLab([0, 1, 2, 3], [0, 1, 2, 3])\nkernels",
        "print(len(kernels.x), kernels.noise > 2)",
    ]
    page.set_viewport_size({"width": 1600, "height": 1100})
    with driver.jupyterlab(tmp_path, page, cells) as run:
        run(0)
        lab = driver.RewardPage(page)
        lab.draw((0, 15), (1, 15))
        with lab.refit():
            for key in ("Shift+ArrowDown", "ArrowDown", "ArrowLeft", "Enter"):
                lab.board.press(key)
        lab.skip_to_end()
        assert np.ptp(lab.brightness()) > 100
        expect(run(1)).to_contain_text("((2, 15), (3, 15), (3, 14)) (16, 16)")
        with lab.refit():
            run(2)
        assert len(lab.paths()) == 4
        page.get_by_label("Rows", exact=True).click(click_count=3)
        with lab.refit():
            page.keyboard.type("21\n")  # to JupyterLab, these keys would make the cell a heading
        assert lab.shape == (21, 16)
        lab.scrubber.press("Home")
        lab.scrubber.press("ArrowUp")  # and this one would leave it
        assert lab.step == 1
        assert page.evaluate("Bokeh.documents.at(-1).roots().some((root) => root.debounce === 0)")  # sendPromptly
        lab.select("World", "Binary world")  # new plots arrive, and the link to Python must survive that
        expect(page.get_by_text("is the result")).to_be_visible(timeout=driver.PATIENCE)

        expect(run(3)).to_contain_text("at least 5 points, not 4", timeout=driver.PATIENCE)
        page.get_by_text("Reset points").scroll_into_view_if_needed()
        page.evaluate("plot('fit').el.scrollIntoView({block: 'center'})")
        page.mouse.click(*lab.screen_point("fit", 1.5, 1.6))
        kernels = driver.KernelPage(page)
        with kernels.redraw():
            page.mouse.click(*kernels.slider("Noise (")(0.9))
        assert np.isfinite(kernels.data("fit", "mean")).all()
        expect(run(4)).to_contain_text("5 True")


def test_a_saved_notebook_is_small_and_its_lab_says_that_it_is_not_live_until_it_is_run_again(page, tmp_path):
    cells = [
        "from dashboard import RewardLab, set_up_notebook\nset_up_notebook()",
        "import holoviews as hv\nhv.Curve([1, 3, 2])",
        "RewardLab()",
    ]
    warning = page.get_by_text("This lab is not live")
    with driver.jupyterlab(tmp_path, page, cells) as run:
        run(0)
        expect(run(1).locator("canvas").first).to_be_visible(timeout=driver.PATIENCE)
        run(2)
        driver.RewardPage(page)
        page.evaluate(
            """async () => {
              const {context, sessionContext} = jupyterapp.shell.currentWidget
              await sessionContext.restartKernel()
              await context.save()
            }"""
        )
        assert 1_000_000 < (tmp_path / "lab.ipynb").stat().st_size < 2_000_000

        page.reload()
        expect(warning).to_be_visible(timeout=driver.PATIENCE)
        run(0)
        run(2)
        expect(warning).to_be_hidden(timeout=driver.PATIENCE)
        lab = driver.RewardPage(page)
        lab.board.scroll_into_view_if_needed()
        lab.draw((8, 15), (9, 15))
        assert len(lab.paths()) == 4
        expect(warning).to_be_hidden()


def test_the_wheel_serves_from_anywhere_and_a_first_visitor_sees_progress(page, tmp_path):
    site = tmp_path / "site"
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", f"--target={site}", driver.ROOT]
    subprocess.run([sys.executable, "-m", *install], check=True)
    command = [sys.executable, site / "bin" / "warpglass", "--prefix=lecture"]
    with driver.dashboard(tmp_path, command, cwd=tmp_path, PYTHONPATH=str(site)) as url:
        page.goto(f"{url.replace('localhost', '127.0.0.1')}/lecture/dashboard?lab=kernel")
        expect(page.get_by_text("compiles the solver")).to_be_visible(timeout=driver.PATIENCE)
        driver.KernelPage(page).choose("Motorcycle")
        page.get_by_text("Reward lab").click()
        assert len(driver.RewardPage(page).paths()) == 3
    expect(page.get_by_text("The connection to the server is lost")).to_be_visible(timeout=driver.PATIENCE)
    assert list(site.glob("model/bks/__pycache__/*.nbi"))
