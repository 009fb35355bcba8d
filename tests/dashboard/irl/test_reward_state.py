import numpy as np
import pandas as pd
import pytest

from dashboard import Drawing, RewardLab
from dashboard.irl.catalogue import METHODS
from dashboard.irl.reward.overlays import Overlays
from dashboard.irl.reward.plots.board import MapPlots
from dashboard.irl.reward.plots.reel import Reel
from dashboard.irl.reward.plots.world import WorldPlots
from model import irl

ACROSS = [(2, column) for column in range(1, 7)]


@pytest.fixture
def lab():
    return RewardLab(drawing=Drawing(paths=[ACROSS]), rows=6, columns=8)


def test_python_reads_what_was_drawn_and_fitted(lab):
    assert lab.paths == [tuple(ACROSS)]
    assert np.unravel_index(lab.reward.argmax(), (6, 8)) == (2, 6)
    np.testing.assert_array_equal(lab.fit.reward, irl.fit(irl.DGPIRL(), lab.grid.task, lab.demos).reward)


def test_the_fit_is_always_the_latest_edits(lab):
    for column in range(8):
        lab.drawing = Drawing(paths=[[(4, column), (5, column)]])
    assert np.unravel_index(lab.reward.argmax(), (6, 8)) == (5, 7)


def test_a_wall_covers_a_path_until_it_is_undone_or_erased(lab):
    lab.stroke("wall", [(2, 3)])
    assert (lab.paths, lab.fit) == ([], None)
    assert "under a wall" in lab.problem
    lab.undo()
    assert lab.paths == [tuple(ACROSS)]
    lab.redo()
    assert lab.paths == []
    lab.stroke("erase", [(2, 3)])
    assert (lab.paths, lab.problem) == ([tuple(ACROSS)], "")


def test_shrinking_the_board_loses_nothing(lab):
    lab.stroke("mud", [(5, 7)])
    lab.columns = 4
    assert (lab.paths, list(lab.grid.terrain)) == ([], [])
    lab.columns = 8
    assert (lab.paths, list(lab.grid.terrain)) == ([tuple(ACROSS)], ["mud"])


def test_erasing_takes_the_path_before_the_terrain_under_it(lab):
    lab.stroke("water", [(2, 2)])
    lab.stroke("erase", [(2, 2)])
    assert lab.drawing == Drawing(terrain={(2, 2): "water"})
    lab.stroke("erase", [(2, 2)])
    assert lab.drawing == Drawing()


def test_history_holds_real_edits_only_and_a_new_one_ends_redo(lab):
    lab.stroke("erase", [(0, 0)])
    assert not lab.can_undo
    lab.clear()
    lab.undo()
    assert (lab.paths, lab.can_undo, lab.can_redo) == ([tuple(ACROSS)], False, True)
    lab.stroke("wall", [(0, 0)])
    assert not lab.can_redo
    assert np.isnan(lab.reward[0, 0])


@pytest.mark.parametrize(
    ("tool", "cells", "message"),
    [
        ("path", [(1, 1)], "at least two cells"),
        ("path", [(1, 1), (3, 3)], "jumps"),
        ("wall", [(np.nan, 1)], "whole numbers"),
        ("wall", [(-1, 1)], "negative"),
        ("lava", [(1, 1)], "Terrain must be one of"),
    ],
)
def test_a_bad_stroke_is_explained_and_changes_nothing(lab, tool, cells, message):
    before = lab.drawing
    lab.stroke(tool, cells)
    assert message in lab.problem
    assert lab.drawing is before


def test_an_empty_or_walled_board_says_so(lab):
    lab.stroke("wall", lab.grid.cells)
    assert "Every cell is a wall" in lab.problem
    lab.clear()
    assert "no paths" in lab.problem


def test_a_failed_fit_is_reported(lab, monkeypatch):
    monkeypatch.setattr(irl, "fit", lambda *_, **__: 1 / 0)
    lab.slip = 0.1
    with pytest.raises(ZeroDivisionError):
        _ = lab.fit
    assert "The fit failed" in lab.problem


def test_labs_share_no_state(lab):
    RewardLab().overlays.append("value")
    RewardLab().clear()
    assert (len(RewardLab().paths), lab.overlays) == (3, [])


def test_each_world_keeps_its_own_drawing(lab):
    lab.param.update(tool="wall", world="Binary world", method="MaxEnt", size=8, expert_paths=2)
    assert (lab.paths, lab.tool, len(lab.demos)) == ([], "path", 2)
    lab.stroke("path", [(0, 0), (0, 1)])
    lab.stroke("wall", [(5, 5)])
    assert "only paths" in lab.problem
    lab.world = "Your map"
    assert (lab.paths, lab.true_reward) == ([tuple(ACROSS)], None)
    lab.world = "Binary world"
    assert (lab.paths, len(lab.demos)) == ([((0, 0), (0, 1))], 3)
    lab.clear()
    lab.expert_paths = 0
    assert lab.fit is None
    assert "Expert paths" in lab.problem


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("world", RewardLab().offered_worlds)
def test_the_last_frame_is_the_librarys_reward(world, method):
    lab = RewardLab(world=world, method=method, size=8, expert_paths=3, seed=1, overlays=["policy", "rollout"])
    expected = irl.fit(METHODS[method].model, lab.task, lab.demos, seed=1).reward
    np.testing.assert_array_equal(lab.fit.reward, expected)
    plots = MapPlots() if lab.true_reward is None else WorldPlots()
    reel = Reel(lab.case, lab.run.steps[-3:], Overlays(True, lab.rollout_cell), done=True)
    shown, is_open = list(plots.frames(reel))[-1][plots.states]["data"], ~lab.grid.walls.ravel()
    np.testing.assert_array_equal(shown["reward"][is_open], expected[is_open])
    assert np.isfinite([shown["latent_x"], shown["latent_y"]]).all()


def test_features_can_be_named_by_a_tables_columns(lab):
    lab.set_task(lab.task, feature_names=pd.Index(["east", "north"]))
    assert lab.case.feature_names == ("east", "north")


def test_no_reading_outlives_its_fit():
    assert WorldPlots().blank()["readings"]["regret"] == "…"


def test_a_path_against_the_traffic_is_refused():
    lab = RewardLab(world="Highway", method="MaxEnt", size=8)
    lab.stroke("path", [(4, 3), (4, 2)])
    assert (lab.paths, "left to right" in lab.problem) == ([], True)
