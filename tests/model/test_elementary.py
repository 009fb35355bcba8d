import numpy as np
from numba import njit

from model import elementary


def test_exp_and_log_are_right_to_rounding_and_use_vector_instructions():
    for ours, theirs, points in (
        (elementary.exp, np.exp, np.r_[np.linspace(-699, 708, 5001), -np.inf, -800, 0]),
        (elementary.log, np.log, np.r_[np.geomspace(1e-300, 1e300, 5000), np.linspace(1, 3, 501)]),
    ):

        @njit
        def apply(values, function=ours):
            for i in range(len(values)):
                values[i] = function(values[i])

        results = points.copy()
        apply(results, ours)
        np.testing.assert_allclose(results, theirs(points), rtol=2e-15)
        assert " x double>" in apply.inspect_llvm(apply.signatures[0])
