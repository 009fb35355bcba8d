import numpy as np
import pytest

from dashboard import KernelLab
from model.bks import BKSRegressor


def test_the_regressor_has_the_points_and_priors_on_screen():
    lab = KernelLab(dataset="Step", a0=7.3, r=3)
    earlier = lab.regressor
    lab.add_point(0.5, 9)
    lab.remove_point(0)
    lab.noise = 2
    same = BKSRegressor(a0=7.3, width=3, noise=2, r=3).fit(lab.x[:, None], lab.y)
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
    assert "Your data" not in KernelLab().param.dataset.objects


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
