import numpy as np
from playwright.sync_api import expect

from dashboard import ArmLab
from model.bks import arm
from tests.browser.driver import PATIENCE, LabPage


def test_the_arm_draws_the_figure_learns_from_less_and_chases_a_target(page, url):
    page.goto(f"{url}/dashboard?lab=arm")
    lab, motion, verdict = LabPage(page), ArmLab().motion, page.get_by_text("Tracking error").first
    expect(verdict).to_contain_text(f"{motion.error / arm.FIGURE_WIDTH:.2%}", timeout=PATIENCE)
    expect(lab.button("Pause")).to_be_visible()
    page.get_by_label("Time step").press("End")
    lab.painted()
    np.testing.assert_allclose(lab.data("learned", "trail"), arm.hand(motion.angles)[:, 1], atol=1e-5)

    with lab.answered("Player", "reel"):
        page.mouse.click(*lab.slider("Random movements")(0.05))
    assert float(verdict.locator("b").inner_text().rstrip("%")) > 2

    page.mouse.move(*lab.screen_point("learned", 0.5, 1.5))
    page.mouse.down()
    page.mouse.move(*lab.screen_point("learned", -0.6, 1.8), steps=6)
    page.mouse.up()
    page.wait_for_function("Math.abs(glyphData('analytic', 'trail').x.at(-1) + 0.6) < 0.03")
    expect(page.get_by_text("from the target")).to_have_count(2)
    lab.button("Figure of eight").click()
    expect(lab.button("Pause")).to_be_visible()
