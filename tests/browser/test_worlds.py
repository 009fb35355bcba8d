"""Simulated worlds in the Reward lab, and the Compare page."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from model import irl
from tests.browser.driver import PATIENCE, LabPage, RewardPage


def choose(lab, label, option):
    with lab.answered("Player", "reel"):
        lab.select(label, option)
        lab.page.wait_for_function("component('Player')?.model.data.reel")
    lab.skip_to_end()


def test_starts_race_and_then_the_winner_plays_up_to_the_librarys_reward(page, url):
    page.goto(url)
    lab, world = RewardPage(page), irl.binary_world(16)
    drawn, fit = lab.paths(), irl.fit(irl.DGPIRL(), world.task, world.demos(16))
    lab.select("World", "Binary world")
    expect(page.get_by_text("The last frame is the result")).to_contain_text(fit.mixture, timeout=PATIENCE)
    lab.skip_to_end()
    assert lab.step == len(fit.history)
    np.testing.assert_allclose(lab.heat("board").ravel(), fit.reward, atol=1e-5)
    np.testing.assert_array_equal(lab.heat("truth").ravel(), world.reward)
    regrets = lab.line("regret")
    assert (regrets[0], regrets[-1]) == pytest.approx((1, world.scores(fit.reward)["regret"]), abs=1e-6)

    def tangle(figure):
        """How often a point's nearest neighbour has another true reward."""
        x, y, reward = (lab.data(figure, "reward", column) for column in ("x", "y", "reward"))
        return np.mean(reward[np.hypot(x - x[:, None], y - y[:, None]).argsort(1)[:, 1]] != reward)

    assert tangle("warp") < tangle("inputs") / 5

    lab.drag((1, 1), (1, 5))
    expect(page.get_by_text(re.compile(r"starts race|still in the race"))).to_be_visible()
    expect(lab.button("Pause")).to_be_visible(timeout=PATIENCE)
    choose(lab, "Method", "MaxEnt")
    expect(page.get_by_text("No latent layer")).to_be_visible()
    assert len(lab.paths()) == 1

    choose(lab, "World", "Your map")
    assert lab.paths() == drawn
    lab.draw((15, 0), (15, 3))
    lab.draw((0, 15), (3, 15))
    with lab.refit():
        lab.board.press("Control+z")
    assert len(lab.paths()) == len(drawn) + 1

    choose(lab, "World", "Highway")
    assert lab.shape == (12, 32)
    lab.drag((4, 20), (4, 2))
    expect(lab.notice).to_contain_text("left to right")
    lab.draw((10, 1), (4, 20))
    assert len(lab.paths()) == 1


def test_compare_transfers_and_its_sweep_fills_in_until_cancelled(page, url):
    page.goto(f"{url}/dashboard?lab=compare")
    lab, world, verdicts = LabPage(page), irl.object_world(16), page.get_by_text(re.compile(r"^Regret \d"))
    expect(verdicts).to_have_count(4, timeout=PATIENCE)
    reward = irl.fit(irl.MaxEnt(), world.task, world.demos(16)).reward
    expect(verdicts.last).to_have_text(f"Regret {world.scores(reward)['regret']:.3f}")
    np.testing.assert_allclose(lab.heat("MaxEnt").ravel(), reward, atol=1e-8)

    with lab.answered("Screen", "picture"):
        lab.button("Transfer to a new world").click()
    expect(lab.notice).to_contain_text("New world 1")
    assert (lab.heat("True reward").ravel() != world.reward).any()
    assert np.corrcoef(lab.heat("True reward").ravel(), lab.heat("DGP-IRL").ravel())[0, 1] > 0.3

    lab.button("Run sweep").click()
    page.wait_for_function("glyphData('sweep', 'low').low.length > 1", timeout=PATIENCE)
    expect(page.get_by_text(re.compile(r"\d+ of 75 fits"))).to_be_visible()
    lab.button("Cancel").click()
    expect(page.get_by_text("Cancelled after")).to_be_visible()
    expect(lab.button("Run sweep")).to_be_enabled()
    assert len(lab.data("sweep", "low")) > 1
