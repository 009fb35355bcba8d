import numpy as np
import pytest

from model.bks import BKSRegressor
from model.bks.local import em
from model.pausing import at_checkpoints
from tests.model.bks.curves import ALONG, peak, sample


class Stop(BaseException):
    pass


def test_a_fit_can_be_stopped_at_any_checkpoint_and_is_the_same_after_pauses():
    def fit_until(last):
        def count():
            passed.append(None)
            if len(passed) == last:
                raise Stop

        passed = []
        with at_checkpoints(count):
            return BKSRegressor().fit(X, y).predict(ALONG), len(passed)

    X, y = sample(peak, 0)
    paused, n_checkpoints = fit_until(None)
    assert n_checkpoints > 20
    for last in range(1, n_checkpoints, 4):
        with pytest.raises(Stop):
            fit_until(last)
    np.testing.assert_array_equal(BKSRegressor().fit(X, y).predict(ALONG), paused)


@pytest.mark.parametrize(("n_queries", "n_rows"), [(0, 10), (1, 10**7), (7, 10**7), (251, 20_000), (100, 100)])
def test_each_query_is_in_one_short_share(n_queries, n_rows, monkeypatch):
    monkeypatch.setattr(em, "CORES", 3)
    shares = []
    em.in_threads(lambda first, stride: shares.append(range(first, n_queries, stride)), n_queries, n_rows)
    assert sorted(query for share in shares for query in share) == list(range(n_queries))
    assert (max(map(len, shares)) - 1) * n_rows <= em.PAIRS_PER_SHARE
