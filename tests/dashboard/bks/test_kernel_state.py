import numpy as np
import pytest
from sklearn.model_selection import KFold, cross_val_predict

from dashboard import KernelLab
from dashboard.bks.kernel import rivals
from dashboard.bks.kernel.datasets import DATASETS
from model.bks import BKSRegressor


def test_the_regressor_has_the_points_and_priors_on_screen():
    lab = KernelLab(dataset="Step", a0=7.3, r=3)
    earlier = lab.regressor
    lab.add_point(0.5, 9)
    lab.remove_point(0)
    lab.noise = 2
    same = BKSRegressor(a0=7.3, width=3, noise=2, r=3, method="local").fit(lab.x[:, None], lab.y)
    assert (len(lab.x), lab.y[-1], earlier.noise) == (250, 9, 1)
    assert lab.regressor.predict([[0.1]]) == same.predict([[0.1]])


def test_the_motorcycle_data_are_silvermans():
    lab = KernelLab(dataset="Motorcycle")
    assert (len(lab.x), lab.x.min(), lab.x.max(), lab.y.min(), lab.y.max()) == (133, 2.4, 57.6, -134, 75)


def test_edits_survive_a_look_at_other_data_until_reset():
    lab = KernelLab(np.arange(6), np.arange(6) ** 2)
    lab.add_point(2.5, 0)
    lab.dataset = "Line"
    lab.dataset = "Your data"
    assert len(lab.x) == 7
    lab.reset_points()
    assert lab.y.tolist() == [0, 1, 4, 9, 16, 25]
    assert "Your data" not in KernelLab().offered_datasets


def test_too_few_points_are_kept_and_explained():
    lab = KernelLab([1, 2, 3], [1, 4, 9])
    with pytest.raises(ValueError, match="at least 5 points, not 3"):
        _ = lab.regressor
    assert lab.x.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [([1, np.nan], [1, 2], r"x\[1\] is NaN"), ([1, 2], [1], "equally long"), (range(20_001), range(20_001), "20,000")],
)
def test_bad_data_are_refused_and_the_points_are_kept(x, y, message):
    lab = KernelLab()
    with pytest.raises(ValueError, match=message):
        lab.set_data(x, y)
    assert (lab.dataset, len(lab.x)) == ("Peak", 250)


def test_two_inputs():
    lab = KernelLab(np.random.default_rng(0).random((30, 2)), np.arange(30), query_2=0.25)
    lab.add_point([0.5, 0.5], 3)
    lab.remove_point(0)
    assert (lab.x.shape, lab.regressor.n_features_in_, lab.query_point[1]) == ((30, 2), 2, 0.25)
    with pytest.raises(ValueError, match="a pair"):
        lab.add_point(0.5, 3)


@pytest.mark.parametrize(("dataset", "ours_wins"), [("Peak", True), ("Sine", False)])
def test_the_rivals_show_the_benefit_and_where_there_is_none(dataset, ours_wins):
    lab = KernelLab(dataset=dataset)
    assert (rivals.error(lab.points, lab.priors) < rivals.error(lab.points, "Stationary GP")) == ours_wins


def test_without_a_truth_the_error_is_cross_validated():
    lab = KernelLab(dataset="Motorcycle")
    held_out = cross_val_predict(lab.regressor, lab.x[:, None], lab.y, cv=KFold(5, shuffle=True, random_state=0))
    assert rivals.error(lab.points, lab.priors) == pytest.approx(np.sqrt(np.mean((held_out - lab.y) ** 2)))


@pytest.mark.parametrize("dataset", DATASETS)
def test_an_added_outlier_is_one_on_every_data_set(dataset):
    for share in (0.02, 0.3, 0.62, 0.97):
        lab = KernelLab(dataset=dataset)
        lab.query = float(np.quantile(lab.points.inputs[:, 0], share))
        lab.add_outlier()
        assert lab.regressor.set_aside_[-1] and lab.regressor.explain(lab.query_point).weights[-1] < 0.01
