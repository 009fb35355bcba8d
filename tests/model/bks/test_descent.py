import numpy as np
import pytest

from model.bks.gp.descent import Evaluation, descend

HESSIAN = np.array([[500.0, 60.0, 0.0], [60.0, 40.0, 5.0], [0.0, 5.0, 2.0]])


@pytest.mark.parametrize("misjudged", [0.1, 1, 5])
def test_it_settles_in_a_narrow_valley_with_jumps_whatever_the_guess_of_curvature(misjudged):
    def loss(point):
        visited.append(point)
        jump = 0.01 * (np.floor(50 * point.sum()) % 2)
        return Evaluation(0.5 * point @ HESSIAN @ point + jump, HESSIAN @ point, misjudged * np.diag(HESSIAN))

    visited = []
    end = descend(loss, np.array([1.0, -2.0, 1.5]))
    assert 0.5 * end @ HESSIAN @ end < 0.3 and len(visited) < 20


def test_it_stays_put_when_no_step_helps():
    def loss(point):
        return Evaluation(float(point.any()), np.ones(2), np.ones(2))

    assert not descend(loss, np.zeros(2)).any()
