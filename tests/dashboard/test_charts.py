import re
from functools import partial

import holoviews as hv
import numpy as np
import pandas as pd
import panel_material_ui  # noqa: F401 (as when a lab has been used)
import pytest
from PIL import Image

from dashboard import charts
from model import bks, irl

WALLS = np.arange(24).reshape(4, 6) == 8
GRID = irl.Grid(4, 6, WALLS)
PATHS = [GRID.route((3, 0), (0, 5)), GRID.route((0, 0), (0, 5))]
NETWORK = irl.Network([(0, 1), (1, 2), (0, 2), (2, 0)], [1, 1, 3, 1], [(0, 0), (1, 1), (2, 0)], "abc")


@pytest.fixture(scope="module")
def fit():
    return irl.fit(irl.DGPIRL(), GRID.task, GRID.demos(PATHS))


@pytest.fixture(scope="module")
def regressor():
    x = np.linspace(0, 6, 80)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.05, 80) + 5 * (np.arange(80) == 40)
    return bks.BKSRegressor().fit(pd.DataFrame({"hours": x}), y)


@pytest.fixture(scope="module")
def table():
    worlds = {"binary": partial(irl.binary_world, 4)}
    return irl.sweep(worlds, {"MaxEnt": irl.MaxEnt(), "GPIRL": irl.GPIRL()}, [2, 4], range(3), n_jobs=1)


def shifts(arrows):
    """By the middle of each arrow, from its tail to its tip."""
    tails, tips = arrows.array().reshape(-1, 6, 2)[:, :2].transpose(1, 0, 2)
    return dict(zip(map(tuple, ((tails + tips) / 2).round(6)), (tips - tails) / 0.9, strict=True))


def test_a_grids_cells_are_at_their_x_and_y_and_walls_are_blank(fit):
    image = charts.reward(fit)
    assert image[5, 3] == fit.reward[GRID.state((0, 5))]
    assert np.isnan(image[2, 2])
    assert charts.uncertainty(fit)[0, 0] == fit.reward_std[GRID.state((3, 0))]
    assert charts.paths(fit).array()[0].tolist() == [0, 0]


def test_tracks_are_drawn_in_their_own_units():
    tracks = irl.read_tracks(b"id,x,y\n1,500,30\n1,540,50\n2,540,30\n2,500,50", cell_size=10)
    fit = irl.fit(irl.MaxEnt(), tracks.grid.task, tracks.trips)
    assert charts.reward(fit, tracks)[540, 50] == fit.reward[tracks.centres.tolist().index([540, 50])]


def test_an_arrow_is_the_mean_move(fit):
    _, right, down, left, up = fit.policy[GRID.state((2, 4))]
    assert shifts(charts.policy(fit))[4, 1] == pytest.approx([right - left, up - down])


def test_a_network_has_a_line_for_each_edge_and_arrows_to_a_destination():
    fit = irl.fit(irl.MaxEnt(), NETWORK.task, NETWORK.trips([["a", "b", "c"], ["c", "a"]]))
    assert charts.reward(fit)["Reward"] == pytest.approx(fit.reward)
    expected = fit.forecast(["a"], "c").next_state @ NETWORK.coordinates
    assert shifts(charts.policy(fit, destination="c"))[0, 0] == pytest.approx(expected)
    with pytest.raises(ValueError, match="name one"):
        charts.policy(fit)


def test_the_latent_layer_runs_from_the_first_step_to_the_last(fit):
    frames = charts.latent(fit)
    assert (frames.keys()[0], frames.keys()[-1]) == (0, fit.history[-1].index)
    assert frames.last.Points.I.array()[:, :2] == pytest.approx(fit.latent)


def test_a_curve_has_the_prediction_its_band_and_the_outlier(regressor):
    chart = charts.curve(regressor)
    queries = pd.DataFrame({"hours": chart.Curve.I["hours"]})
    assert chart.Curve.I["y"] == pytest.approx(regressor.predict(queries))
    assert chart.Area.I.array()[:, 1:] == pytest.approx(regressor.predict_interval(queries))
    assert chart.Scatter.II["hours"] == pytest.approx([240 / 79])
    assert charts.bandwidths(regressor, "hours")["bandwidth"] == pytest.approx(
        regressor.local_fits(queries).width[:, 0]
    )


def test_regret_curves_are_the_means(table):
    (line,) = (each for each in charts.regret(table) if each.label == "MaxEnt")
    means = table[table.method == "MaxEnt"].groupby("demonstrations").transfer_regret.mean()
    assert line["transfer_regret"] == pytest.approx(means.to_numpy())


def test_every_chart_composes_and_saves_without_a_browser(fit, regressor, table, tmp_path):
    on_network = irl.fit(irl.MaxEnt(), NETWORK.task, NETWORK.trips([["a", "b", "c"]]))
    chart = hv.Layout([
        charts.reward(fit) * charts.policy(fit) * charts.paths(fit) + charts.latent(fit),
        charts.reward(fit, np.random.default_rng(0).random((24, 2))) + charts.reward(on_network),
        charts.curve(regressor) + charts.bandwidths(regressor) + charts.regret(table),
    ])  # fmt: skip
    for kind in ("html", "svg", "png"):
        charts.save(chart, tmp_path / f"chart.{kind}")
    page = (tmp_path / "chart.html").read_text("utf-8")
    assert "Bandwidth" in page
    assert not re.search(r'<(script|link)[^<>]* (src|href)="http', page)
    assert "Latent layer at step" in (tmp_path / "chart.svg").read_text("utf-8")
    assert np.asarray(Image.open(tmp_path / "chart.png")).std() > 10


def test_mistakes_are_named(fit, tmp_path):
    with pytest.raises(ValueError, match="24 values, but 9 states"):
        charts.reward(fit, irl.Grid(3, 3))
    with pytest.raises(TypeError, match="use heatmap"):
        charts.reward(fit.reward)
    with pytest.raises(ValueError, match="not as 'jpg'"):
        charts.save(charts.reward(fit), tmp_path / "chart.jpg")
