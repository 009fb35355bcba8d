import json
from pathlib import Path

import numpy as np
import pytest

from model import bks
from tests.model.bks.curves import ALONG, skewed

FIXTURES = Path(__file__).parents[2] / "fixtures"  # written by the release of each version: never rewrite them
EXPECTED = {
    name: predictions
    for file in sorted(FIXTURES.glob("regressor-predictions-*.json"))
    for name, predictions in json.loads(file.read_text()).items()
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_file_predicts_what_it_did_and_again_after_it_is_saved_anew(name, tmp_path):
    loaded = bks.load_regressor(FIXTURES / f"{name}.json")
    bks.save_regressor(loaded, tmp_path / "again.json")
    queries = [[-1], [0], [1]]
    for regressor in (loaded, bks.load_regressor(tmp_path / "again.json")):
        mean, std = regressor.predict(queries, return_std=True)
        np.testing.assert_allclose(mean, EXPECTED[name]["mean"], atol=1e-7)
        np.testing.assert_allclose(std, EXPECTED[name]["std"], atol=1e-7)
        np.testing.assert_allclose(regressor.predict_interval(queries), EXPECTED[name]["interval"], atol=1e-7)


def test_a_file_of_version_1_can_be_asked_to_judge_its_tail():
    loaded = bks.load_regressor(FIXTURES / "regressor-1-gp.json")
    assert loaded.outliers_ == "set aside"
    assert loaded.set_params(outliers="auto").outliers_ == "keep"


@pytest.mark.parametrize("method", ["gp", "local", "published"])
def test_tails_weights_and_targets_survive(method, tmp_path):
    X, y = skewed("counts", 100, 150)
    y[0] = 1e6
    regressor = bks.BKSRegressor(method=method).fit(X, np.c_[y, X], np.arange(1, 151) % 4)
    regressor.a0 = 50  # which counts for nothing until the next fit
    bks.save_regressor(regressor, tmp_path / "saved.json")
    loaded = bks.load_regressor(tmp_path / "saved.json")
    for name, expected in vars(regressor.local_fits(ALONG[::9])).items():
        np.testing.assert_allclose(getattr(loaded.local_fits(ALONG[::9]), name), expected, rtol=1e-9, atol=1e-9)
    assert loaded.set_aside_[0, 0]
    np.testing.assert_allclose(loaded.outlier_scores_, regressor.outlier_scores_, rtol=1e-9)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"places": [', '"places": [900, ', "places must be whole numbers"),
        ('"numbers": [3]', '"numbers": [3, 4]', "X has shape"),
        ('"knots": [', '"knots": [0, ', "quantiles has shape"),
        ('"outliers": "auto"', '"outliers": "all"', "outliers must be one of"),
    ],
)
def test_damage_is_refused_by_cause(old, new, message):
    with pytest.raises(ValueError, match=f"damaged: {message}"):
        bks.load_regressor((FIXTURES / "regressor-2.json").read_text().replace(old, new).encode())
