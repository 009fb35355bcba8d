import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from model import bks, files, irl
from model.irl import saving
from tests.model.bks.curves import peak, sample

FIXTURES = Path(__file__).parents[1] / "fixtures"  # one file of each format version: never rewrite them
GRID = irl.Grid(5, 6, terrain={"mud": np.eye(5, 6)})


@pytest.mark.parametrize(
    "model", [irl.DGPIRL(starts=1), irl.DGPIRL.published(), irl.GPIRL(starts=1), irl.MaxEnt(), irl.MaxEnt(False)]
)
@pytest.mark.parametrize(("spatial", "ends"), [(True, False), (False, False), (False, True)])
def test_a_fit_predicts_the_same_after_loading(model, spatial, ends, tmp_path):
    mdp = irl.MDP(GRID.task.mdp.transitions, terminal=ends & (np.arange(30) == GRID.state((4, 1))))
    task = irl.Task(mdp, GRID.task.features, spatial)
    demos = GRID.demos([GRID.route((0, 3), (4, 1))])
    irl.save_fit(fit := irl.fit(model, task, demos), tmp_path / "fit.json")
    loaded, others = irl.load_fit(tmp_path / "fit.json"), np.random.default_rng(0).random((9, 3)) * 5
    np.testing.assert_array_equal(loaded.reward, fit.reward)
    np.testing.assert_array_equal(loaded.reward_for(others), fit.reward_for(others))
    np.testing.assert_array_equal(loaded.latent, fit.latent)
    assert repr(loaded) == repr(fit)
    assert loaded.model == model


@pytest.mark.parametrize("method", ["gp", "local", "published"])
@pytest.mark.parametrize("inputs", [1, 3])
def test_a_regressor_predicts_the_same_after_loading(method, inputs, tmp_path):
    X, y = sample(peak, inputs, 60, inputs)
    frame = pd.DataFrame(X).add_prefix("x")
    bks.save_regressor(regressor := bks.BKSRegressor(a0=2, method=method).fit(frame, y), tmp_path / "bks.json")
    loaded = bks.load_regressor(tmp_path / "bks.json")
    for name, expected in vars(regressor.local_fits(frame / 2)).items():
        np.testing.assert_allclose(getattr(loaded.local_fits(frame / 2), name), expected, rtol=1e-9, atol=1e-9)
    np.testing.assert_array_equal(loaded.outlier_scores_, regressor.outlier_scores_)
    assert loaded.get_params() == regressor.get_params()


def test_files_of_version_1_still_predict_what_they_did():
    expected = json.loads((FIXTURES / "predictions-1.json").read_text())
    fit, regressor = irl.load_fit(FIXTURES / "fit-1.json"), bks.load_regressor(FIXTURES / "regressor-1.json")
    assert {member.kind for member in fit.members} == {"deep", "ridge", "one layer", "linear"}
    np.testing.assert_allclose(fit.reward_for(fit.task.features + 0.25), expected["fit"], atol=1e-8)
    np.testing.assert_allclose(regressor.predict([[-1], [0], [1]], return_std=True), expected["regressor"], atol=1e-8)


@pytest.mark.parametrize(
    ("version", "expected"),
    [(1, [-1.530146334, -3.0558623, -3.0558623]), (2, [-1.81109324, -4.000500193, -4.000589079])],
)
def test_a_saved_fit_of_a_task_that_ends_predicts_what_it_did(version, expected):
    fit = irl.load_fit(FIXTURES / f"terminal-fit-{version}.json")  # in version 1, a path has a gap
    np.testing.assert_allclose(fit.reward_for([[0], [2.5], [4]]), expected, atol=1e-8)
    assert fit.model == irl.DGPIRL(starts=1, sparsity=0.1)
    fit.demos.check(fit.task.mdp)


def test_a_fit_too_large_to_load_is_refused_before_it_is_encoded(tmp_path, monkeypatch):
    chances = np.random.default_rng(0).dirichlet(np.ones(100), (100, 2))
    fit = irl.fit(irl.MaxEnt(), irl.Task(irl.MDP(chances), np.eye(100, 2)), irl.Demos([[(0, 1)]]))
    irl.save_fit(fit, tmp_path / "fit.json")
    size = (tmp_path / "fit.json").stat().st_size
    monkeypatch.setattr(saving, "FORMAT", replace(saving.FORMAT, most_bytes=int(1.02 * size)))
    irl.save_fit(fit, tmp_path / "fit.json")
    monkeypatch.setattr(saving, "FORMAT", replace(saving.FORMAT, most_bytes=int(0.98 * size)))
    with pytest.raises(ValueError, match=r"20,000 transitions.*limit"):
        irl.save_fit(fit, tmp_path / "large.json")
    assert not (tmp_path / "large.json").exists()


def test_a_task_with_very_many_actions_and_an_end_is_rebuilt():
    mdp = irl.MDP(np.full((2, 1500, 2), 0.5), terminal=[False, True])
    assert saving.rebuild_task(saving.describe_task(irl.Task(mdp, np.eye(2)))).mdp.n_actions == 1500


@pytest.mark.parametrize(("name", "load"), [("fit", irl.load_fit), ("regressor", bks.load_regressor)])
def test_a_damaged_file_is_refused_by_cause(name, load):
    text = (FIXTURES / f"{name}-1.json").read_text()
    for content, message in (
        (text[:-40], "cut short"),
        ("[1]", "no Warpglass"),
        (text.replace("warpglass ", "warpglass scene "), "says that it is"),
        (text.replace('"version": 1', '"version": 99'), "version 99.*Upgrade"),
        (text.replace('"weights": [', '"weights": [NaN, '), "finite"),
        (text.replace('"weights"', '"w"'), "lacks 'weights'"),
        (text.replace('"weights": [', '"weights": [1, '), "damaged"),
    ):
        with pytest.raises(ValueError, match=message):
            load(content.encode())


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    (path := tmp_path / "kept").write_text("old")
    monkeypatch.setattr(files.os, "fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        files.write_atomically(path, b"new")
    assert ([*tmp_path.iterdir()], path.read_text()) == ([path], "old")
