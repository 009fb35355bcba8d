import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard import KernelLab
from tests.browser.driver import PATIENCE, KernelPage, RewardPage, pixels


@pytest.fixture
def lab(page, url):
    page.goto(f"{url}/dashboard?lab=kernel")
    return KernelPage(page)


def plots(lab):
    lab.painted()
    names = ("fit", "weights", "widths", "beliefs")
    return [pixels(lab.page.evaluate_handle("(name) => plot(name).el", name).as_element()) for name in names]


@pytest.mark.parametrize("labels", [("Strength a0", "Power r"), ("Width (", "Noise (")])
def test_every_plot_follows_a_slider_before_it_is_released(lab, labels):
    for label in labels:
        before, at = plots(lab), lab.slider(label)
        with lab.redraw():
            lab.page.mouse.move(*at(0.85))
            lab.page.mouse.down()
        for old, new in zip(before, plots(lab), strict=True):
            assert (abs(old - new).max(2) > 30).sum() > 50
        lab.page.mouse.up()


def test_a_fast_drag_ends_on_the_librarys_fit(lab):
    lab.choose("Doppler")
    at = lab.slider("Strength a0")
    lab.page.mouse.move(*at(0.4))
    lab.page.mouse.down()
    for share in (1, 0.1, 0.8, -0.1):
        lab.page.mouse.move(*at(share), steps=15)
    lab.page.mouse.up()
    regressor = KernelLab(dataset="Doppler", a0=1).regressor
    expect(lab.page.get_by_text(f"b0 = {regressor.b0_[0]:.3g}")).to_be_visible()
    expected = regressor.predict(lab.data("fit", "mean", "x")[:, None])
    lab.page.wait_for_function("(y) => Math.abs(glyphData('fit', 'mean').mean[100] - y) < 1e-9", arg=expected[100])
    np.testing.assert_allclose(lab.data("fit", "mean"), expected, atol=1e-9)


def test_clicks_add_and_remove_an_outlier_and_a_drag_moves_the_query(lab):
    outlier, curve = lab.screen_point("fit", 0.5, -1.5), lab.data("fit", "mean")
    with lab.redraw():
        lab.page.mouse.click(*outlier)
    weights = lab.data("weights", "weight")
    assert len(lab.data("fit", "y")) == 251
    assert lab.data("weights", "weight", "x")[-1] == pytest.approx(0.5, abs=0.01)
    assert weights[-1] < 1e-3 < 0.9 < weights.max()
    assert abs(lab.data("fit", "mean") - curve).max() < 0.15
    lab.page.wait_for_timeout(400)  # or it would be a double click
    with lab.redraw():
        lab.page.mouse.click(outlier[0] + 3, outlier[1])
    np.testing.assert_array_equal(lab.data("fit", "mean"), curve)

    lab.page.mouse.move(*outlier)
    lab.page.mouse.down()
    lab.page.mouse.move(*lab.screen_point("fit", -1.2, -1.5), steps=8)
    lab.page.mouse.up()
    lab.page.wait_for_function("Math.abs(plot('fit').model.center.at(-1).location + 1.2) < 0.02")
    x, weights = lab.data("weights", "weight", "x"), lab.data("weights", "weight")
    assert len(lab.data("fit", "y")) == 250
    assert x[weights.argmax()] == pytest.approx(-1.2, abs=0.1)


def test_says_who_wins_between_prior_and_data(lab):
    def gap():
        widths = lab.data("beliefs", "width")
        return widths[lab.data("beliefs", "posterior").argmax()] / widths[lab.data("beliefs", "prior").argmax()]

    lab.choose("Line")
    expect(lab.page.get_by_text("The data overrule the prior")).to_be_visible()
    assert gap() > 3
    lab.choose("Motorcycle")
    expect(lab.page.get_by_text("Silverman")).to_be_visible()
    with lab.redraw():
        lab.page.mouse.click(*lab.slider("Strength a0")(0.99))
    expect(lab.page.get_by_text("The prior holds")).to_be_visible()
    assert gap() == pytest.approx(1, abs=0.2)


def test_switching_labs_keeps_the_drawing(lab):
    lab.button("Reward lab").click()
    board = RewardPage(lab.page)
    board.draw((0, 15), (4, 15))
    lab.button("Kernel lab").click()
    expect(board.board).to_be_hidden()
    lab.choose("Step")
    assert lab.data("fit", "mean")[[60, 190]] == pytest.approx([0, 2], abs=0.15)
    lab.button("Reward lab").click()
    board.draw((15, 0), (12, 0))
    assert len(board.paths()) == 5


@pytest.mark.parametrize(("version", "method"), [("Our EM + GP", "gp"), ("Published EM", "published")])
def test_the_player_steps_through_the_em(lab, version, method):
    state, scrubber = KernelLab(method=method), lab.page.get_by_label("EM iteration")
    steps = state.regressor.explain(state.query).steps
    with lab.redraw():
        lab.select("Version", version)
    expect(scrubber).to_be_enabled()
    expect(lab.page.get_by_text(f"Step {len(steps) - 1}", exact=True)).to_be_visible()
    along = lab.data("fit", "mean", "x")[::25, None]
    np.testing.assert_allclose(lab.data("fit", "mean")[::25], state.regressor.predict(along), atol=1e-9)
    for key, step in (("Home", steps[0]), ("ArrowRight", steps[1]), ("End", steps[-1])):
        scrubber.press(key)
        lab.painted()
        assert lab.data("weights", "weight").sum() == pytest.approx(step.weights.sum(), rel=0.01)


def test_rivals_and_two_inputs(lab):
    with lab.redraw():
        lab.button("Stationary GP").click()
    expect(lab.page.get_by_text("RMS error from the truth")).to_contain_text("× BKS's", timeout=PATIENCE)
    assert lab.page.evaluate("glyphData('fit', 'xs').xs.length") == 1

    lab.choose("Cross")
    expect(lab.page.get_by_text("along x₁").first).to_be_visible(timeout=PATIENCE)
    for figure in ("surface", "Stationary GP"):
        lab.page.wait_for_function("(name) => glyphData(name, 'image').image.length", arg=figure)
        assert lab.heat(figure)[[20, 20, 5], [20, 3, 5]] == pytest.approx([1.25, 1, 0], abs=0.3)
    with lab.redraw():
        lab.page.mouse.click(*lab.screen_point("surface", -0.7, 0))
    x, y, weights = (lab.data("surface", "weight", column) for column in ("x", "y", "weight"))
    assert np.average(x, weights=weights) < -0.4
    assert np.cov(y, aweights=weights) < np.cov(x, aweights=weights)  # the kernel lies along the ridge

    lab.choose("Step")
    lab.page.wait_for_function("glyphData('fit', 'mean').mean[60] > -0.2")
    assert lab.data("fit", "mean")[[60, 190]] == pytest.approx([0, 2], abs=0.15)


def test_the_band_follows_a_skew_and_the_decision_can_be_overruled(page, url):
    page.goto(f"{url}/dashboard?lab=kernel")
    lab = KernelPage(page)
    lab.choose("Rainfall")
    expect(page.get_by_text("The tail is kept as data")).to_contain_text("0 points of 1,000 set aside")
    low, mean, high = (lab.data("fit", "mean", column) for column in ("low", "mean", "high"))
    assert low.min() >= 0 and (high - mean > 2 * (mean - low)).all()
    with lab.redraw():
        lab.select("Far-off points", "Set them aside")
    expect(page.get_by_text("The tail is kept as data")).to_be_hidden()
    assert lab.data("fit", "mean").mean() < 0.8 * mean.mean()
