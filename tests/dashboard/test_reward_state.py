import numpy as np
import pytest

from dashboard import Drawing, RewardLab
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
