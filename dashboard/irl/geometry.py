"""Where things are drawn, for the labs and the charts alike. A board's cell centres are at whole x and y."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse.csgraph import dijkstra

from model.arrays import Bools, Floats, Ints
from model.irl.trips.graph import Graph
from model.irl.worlds.grid import MOVES, Cell, Grid

ARROW = np.array([-0.5, 0.5, 0.15 + 0.22j, 0.5, 0.15 - 0.22j])  # pointing right, as complex numbers
MOST_ARROWS = 24  # per side of a square board
MOST_MESH_LINES = 24  # per side: a larger grid's mesh is thinned
LANE = 0.0013  # how far a link lies to the right of its street, for each pixel of its width, in widths of the plot
LANDMARKS = 32  # whose distances lay out a network that has no coordinates


def centres(grid: Grid, cells: Sequence[Cell] | np.ndarray) -> Floats:
    """The (n, 2) x and y of n cells, from the bottom left."""
    row, column = np.reshape(cells, (-1, 2)).T
    return np.column_stack([column, grid.shape[0] - 1.0 - row])


def cell_size(grid: Grid, coordinates: Floats) -> Floats:
    """Across and up, for a grid whose cells are at these (S, 2) coordinates. In degrees, the two differ."""
    sizes = np.ptp(coordinates, axis=0) / np.maximum(np.subtract(grid.shape[::-1], 1), 1)
    return np.where(sizes > 0, sizes, sizes.max() or 1.0)


def arrows(grid: Grid, policy: Floats, moves: Sequence[Cell] = MOVES) -> Floats:
    """The outlines of the cells' mean moves. An arrow shrinks where the (S, A) policy is undecided, or stays."""
    shown = arrow_cells(grid)
    shifts = centres(grid, moves) - centres(grid, [(0, 0)])
    return outlines(centres(grid, grid.cells[shown]), arrow_stride(grid) * policy[shown] @ shifts)


def arrow_stride(grid: Grid) -> int:
    """A large grid has an arrow only in every so many rows and columns."""
    return int(np.ceil(np.sqrt(grid.walls.size) / MOST_ARROWS))


def arrow_cells(grid: Grid) -> Bools:
    """(S,): which cells have one."""
    return ~grid.walls.ravel() & ~(grid.cells % arrow_stride(grid)).any(1)


def outlines(middles: Floats, shifts: Floats) -> Floats:
    """(n, 5, 2): arrows at the (n, 2) middles, a little shorter than their (n, 2) shifts."""
    return _as_points((middles @ (1, 1j))[:, None] + 0.9 * (shifts @ (1, 1j))[:, None] * ARROW)


@lru_cache(maxsize=16)
def net(n_rows: int, n_columns: int) -> tuple[Ints, Ints]:
    """The states in a grid's mesh, and all its lines as one list of states, with -1 between them."""
    stride = -(-max(n_rows, n_columns) // MOST_MESH_LINES)
    rows, columns = (np.r_[0 : side - 1 : stride, side - 1] for side in (n_rows, n_columns))
    knots = rows[:, None] * n_columns + columns
    return knots.ravel(), np.concatenate([np.append(line, -1) for line in (*knots, *knots.T)])


def mesh(shape: tuple[int, int], points: Floats) -> Floats:
    """The lines that join a grid's (S, 2) points as its cells are joined, as one (n, 2) line with gaps of NaN."""
    lines = net(*shape)[1]
    return np.where(lines[:, None] < 0, np.nan, points[lines])


def lanes(edges: Ints, coordinates: Floats) -> tuple[Floats, float]:
    """Each edge's (2, 2) line, and their width in pixels. The two ways along a street lie side by side."""
    ends = (coordinates @ (1, 1j))[edges]
    width = float(np.clip(100 / np.sqrt(len(edges)), 1, 4))
    rightwards = -1j * np.exp(1j * np.angle(np.diff(ends)))
    return _as_points(ends + LANE * width * np.ptp(coordinates, axis=0).max() * rightwards), width


def laid_out(graph: Graph) -> Floats:
    """(S, 2) coordinates. Without any given, states that are few moves apart lie close together (landmark scaling)."""
    if graph.coordinates is not None:
        return graph.coordinates
    landmarks = np.random.default_rng(0).permutation(np.unique(graph.edges))[:LANDMARKS]
    moves = dijkstra(graph.adjacency, directed=False, indices=landmarks).T
    squares = np.minimum(moves, moves[np.isfinite(moves)].max() + 1) ** 2
    centred = squares - squares.mean(0) - squares.mean(1, keepdims=True) + squares.mean()
    axes, sizes, _ = np.linalg.svd(np.pad(centred, [(0, 0), (0, 1)]), full_matrices=False)
    return np.pad(axes * np.sqrt(sizes), [(0, 0), (0, 1)])[:, :2]


def _as_points(places: np.ndarray) -> Floats:
    return np.stack([places.real, places.imag], axis=-1)
