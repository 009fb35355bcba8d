from functools import partial

import numpy as np
import pandas as pd

from dashboard import CompareLab
from dashboard.irl.compare import sweep
from dashboard.irl.compare.plots import SweepPlot
from model import irl

METHODS = {"DGP-IRL": irl.DGPIRL(), "GPIRL": irl.GPIRL(), "MaxEnt": irl.MaxEnt()}


def test_all_methods_get_the_same_demonstrations_and_transfer_needs_no_refit():
    lab, world = CompareLab(world="Binary world", size=8, expert_paths=4, seed=2), irl.binary_world(8, 2)
    fits = lab.fits
    for name, model in METHODS.items():
        np.testing.assert_array_equal(fits[name].reward, irl.fit(model, world.task, world.demos(4, seed=2), 2).reward)
    lab.transfer()
    assert lab.fits == fits
    assert (lab.case.task.features != world.task.features).any()


def test_its_sweep_is_the_librarys_and_is_kept_for_its_world(monkeypatch):
    monkeypatch.setattr(sweep, "COUNTS", (3,))
    lab = CompareLab(world="Binary world", size=8, n_seeds=2)
    lab.start_sweep()
    lab.size = 12  # which does not stop it
    lab.running_sweep.future.result(120)
    assert lab.table.empty
    lab.size = 8
    expected = irl.sweep({"Binary world": partial(irl.binary_world, 8)}, METHODS, [3], range(2), n_jobs=1)
    pd.testing.assert_frame_equal(lab.table.drop(columns="seconds"), expected.drop(columns="seconds"))
    lab.n_seeds = 20
    assert lab.sweep.label == "Binary world, size 8, 2 seeds"
    lab.start_sweep()
    lab.cancel_sweep()
    opened = CompareLab()
    opened.open(lab.scene_file())
    pd.testing.assert_frame_equal(opened.table[:6].drop(columns="seconds"), expected.drop(columns="seconds"))

    line = next(iter(SweepPlot(METHODS, [3]).picture(expected).values()))["data"]
    pair = expected.transfer_regret[expected.method == "DGP-IRL"]
    np.testing.assert_allclose([line["low"][0], line["y"][0], line["high"][0]], [pair.min(), pair.mean(), pair.max()])
