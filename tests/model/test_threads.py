from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest
import scipy.linalg  # noqa: F401 (it has a BLAS of its own)
from threadpoolctl import threadpool_info, threadpool_limits

from model.threads import single_threaded_blas


def counts():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.fixture(scope="module")
def fresh_process():
    """In this one, other tests' labs may still be fitting."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield pool


@pytest.mark.parametrize("limit", [1, 2])
@pytest.mark.parametrize(
    "order",
    [
        ("fit begins", "block begins", "fit ends", "block ends"),
        ("block begins", "fit begins", "block ends", "fit ends"),
        ("fit begins", "block begins", "block ends", "fit ends"),
        ("block begins", "fit begins", "fit ends", "block ends"),
    ],
)
def test_a_users_block_that_overlaps_a_background_fit_leaves_no_limit_behind(order, limit, fresh_process):
    fresh_process.submit(overlap, order, limit).result()


def overlap(order, limit):
    threadpool_limits(3, "blas")
    with single_threaded_blas():  # which leaves other threads free to set a limit
        assert counts() == {1}
    fit = single_threaded_blas()
    with ThreadPoolExecutor(1) as background:
        for event in order:
            if event == "fit begins":
                background.submit(fit.__enter__).result()
            elif event == "fit ends":
                background.submit(fit.__exit__, None, None, None).result()
            elif event == "block begins":
                block = threadpool_limits(limit, "blas").__enter__()
            else:
                block.__exit__(None, None, None)
            if event == order[2]:  # the one that is still running keeps its limit
                assert counts() == {1 if order[3] == "fit ends" else limit}
    assert counts() == {3}
