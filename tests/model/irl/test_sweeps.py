import os
from functools import partial

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from model import irl

WORLDS = {"binary": partial(irl.binary_world, 6), "highway": partial(irl.highway, 12)}
METHODS = {"deep": irl.DGPIRL(starts=1), "linear": irl.MaxEnt()}
KEYS = ["world", "method", "demonstrations", "seed"]


def scores(**where):
    return irl.sweep(WORLDS, METHODS, [2, 4], [0], **where).drop(columns="seconds")


@pytest.fixture(scope="module")
def table():
    return scores(n_jobs=1)


def test_a_row_is_what_the_plain_calls_give(table):
    assert (list(table)[:4], len(table.groupby(KEYS)), table.error.count()) == (KEYS, 8, 0)
    world = WORLDS["highway"](seed=0)
    expected = world.scores(irl.fit(irl.MaxEnt(), world.task, world.demos(4)).reward)
    row = table.set_index(KEYS).loc["highway", "linear", 4, 0]
    assert dict(row[list(expected)]) == expected
    assert row.transfer_regret != row.regret


def test_processes_give_the_same_numbers(table):
    pd.testing.assert_frame_equal(scores(n_jobs=2), table, check_exact=True)


def test_a_dask_cluster_gives_the_same_numbers(table):
    cluster = LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster, set_as_default=False) as client:
        pd.testing.assert_frame_equal(scores(client=client), table, check_exact=True)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= len(table)


@pytest.mark.parametrize(("fail", "cause"), [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: os._exit(1), "Worker")])
def test_a_failed_cell_is_reported_and_loses_no_other(fail, cause):
    worlds = {"flaky": lambda seed: fail() if seed == 1 else irl.binary_world(6, seed)}
    table = irl.sweep(worlds, {"linear": irl.MaxEnt()}, [2], range(3), n_jobs=2)
    assert list(table.regret.notna()) == list(table.error.isna()) == [True, False, True]
    assert cause in table.error[1]


def test_a_callback_can_stop_a_sweep():
    def stop(row):
        if row["seed"] == 1:
            raise StopIteration

    assert list(irl.sweep(WORLDS, {"linear": irl.MaxEnt()}, [2], range(9), n_jobs=1, on_row=stop).seed) == [0, 0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([irl.binary_world], METHODS, [2], [0]), "worlds must be a dict"),
        (({"built": irl.binary_world(6)}, METHODS, [2], [0]), "function of seed"),
        ((WORLDS, {"class": irl.MaxEnt}, [2], [0]), r"MaxEnt\(\)"),
        ((WORLDS, METHODS, [0], [0]), "number of demonstrations"),
        ((WORLDS, METHODS, [2], 5), r"seeds must be a list"),
        ((WORLDS, METHODS, [], [0]), "nothing to sweep"),
    ],
)
def test_mistakes_are_refused_before_any_work(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        irl.sweep(*arguments)
