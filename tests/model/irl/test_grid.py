import tracemalloc

import numpy as np
import pytest

from model import irl

WALL = np.array([[0, 1, 0], [0, 1, 0], [0, 0, 0]])


@pytest.mark.parametrize("shape", [(1, 1), (3, 7), (5, 5)])
def test_slipping_keeps_rows_stochastic(shape):
    np.testing.assert_allclose(irl.Grid(*shape, slip=0.3).task.mdp.transitions.sum(1), 1)


def test_slip_is_shared_by_the_other_moves_and_walls_block():
    transitions = irl.Grid(3, 3, WALL, slip=0.4).task.mdp.transitions.toarray().reshape(9, 5, 9)
    down_from_left_edge = transitions[3, 2]  # staying, the wall and the edge all keep it in place
    np.testing.assert_allclose(down_from_left_edge, [0.1, 0, 0, 0.3, 0, 0, 0.6, 0, 0])
    assert not transitions[~WALL.astype(bool).ravel()][:, :, [1, 4]].any()


def test_a_path_becomes_moves_and_then_stays():
    (steps,) = irl.Grid(3, 3).demos([[(0, 0), (0, 1), (1, 1)]]).paths
    assert steps.tolist() == [[0, 1], [1, 2]] + [[4, 0]] * 5
    assert len(irl.Grid(2, 30).demos([[(0, 0), (0, 1)]]).paths[0]) == 1 + 10


def test_a_route_is_straight_or_goes_round_walls():
    assert irl.Grid(3, 3, WALL).route((0, 0), (0, 2)) == [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2)]
    assert all(abs(row - column) <= 1 for row, column in irl.Grid(9, 9).route((0, 0), (8, 8)))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: irl.Grid(3, 3).demos([[(0, 0)]]), "at least two cells"),
        (lambda: irl.Grid(3, 3).demos([[(0, 0), (1, 1)]]), "jumps from"),
        (lambda: irl.Grid(3, 3, WALL).demos([[(0, 0), (0, 1)]]), r"\(0, 1\) is a wall"),
        (lambda: irl.Grid(2, 3, WALL[:2]).route((0, 0), (0, 2)), "Walls cut"),
        (lambda: irl.Grid(2, 2, np.ones((2, 2))).task, "Every cell is a wall"),
        (lambda: irl.Grid(2, 2, terrain={"mud": np.ones(4)}), "mud must have the grid's shape"),
        (lambda: irl.Grid(3, 3).demos([(0, 0), (0, 1)]), r"pairs of whole numbers, not \(0, 0\)"),
        (lambda: irl.Grid(3, 3).route((0, 0), (1.5, 2)), "whole numbers"),
        (lambda: irl.Grid(2, 2, discount=1), "discount"),
        (lambda: irl.Grid(2, 2, slip=1.5), "slip"),
    ],
)
def test_bad_input_is_refused_by_cause(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


@pytest.mark.parametrize(("slip", "bytes_per_cell"), [(0, 500), (0.3, 1200)])
def test_the_largest_grids_task_fits_in_five_gigabytes(slip, bytes_per_cell):
    grid = irl.Grid(128, 128, slip=slip)
    tracemalloc.start()
    mdp = grid.task.mdp
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / mdp.n_states < bytes_per_cell
