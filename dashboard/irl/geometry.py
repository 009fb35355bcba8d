"""Where things are drawn, for the labs and the charts alike. A board's cell centres are at whole x and y."""

from collections.abc import Sequence
from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from model.arrays import Bools, Floats, Ints
from model.irl.trips.graph import Graph
from model.irl.worlds.grid import MOVES, Cell, Grid, from_xy, to_xy

ARROW = np.array([-0.5, 0.5, 0.15 + 0.22j, 0.5, 0.15 - 0.22j])  # pointing right, as complex numbers
MOST_ARROWS = 24  # per side of a square board
MOST_MESH_LINES = 24  # per side: a larger grid's mesh is thinned
LANE = 0.0013  # how far a link lies to the right of its street, for each pixel of its width, in widths of the plot
LANDMARKS = 32  # whose distances lay out a network that has no coordinates


class Net(NamedTuple):
    """The mesh that shows how a grid is warped."""

    knots: Ints  # the states where its lines cross
    lines: Ints  # the states along each line in turn, with -1 after each line


class Lanes(NamedTuple):
    """How a network's E edges are drawn."""

    lines: Floats  # (E, 2, 2): the x and y of each one's two ends
    width: float  # in pixels


def centres(grid: Grid, cells: Sequence[Cell] | np.ndarray) -> Floats:
    """The (n, 2) x and y of n cells, from the bottom left."""
    rows, columns = np.reshape(cells, (-1, 2)).T
    return to_xy(grid.shape, rows, columns).astype(float)


def pixels(grid: Grid, values: np.ndarray) -> np.ndarray:
    """(S,) or (rows, columns) values, indexed by y and then x, as an image is drawn."""
    y = np.arange(grid.shape[0])
    rows, _ = from_xy(grid.shape, np.zeros_like(y), y)
    return values.reshape(grid.shape)[rows]


def cell_size(grid: Grid, coordinates: Floats) -> Floats:
    """(2,): a cell's width and height, for a grid at these (S, 2) coordinates. In degrees, the two differ."""
    sizes = np.ptp(coordinates, axis=0) / np.maximum(np.subtract(grid.shape[::-1], 1), 1)
    return np.where(sizes > 0, sizes, sizes.max() or 1.0)


def arrows(grid: Grid, policy: Floats, moves: Sequence[Cell] = MOVES) -> Floats:
    """(n, 5, 2) outlines of the cells' mean moves. An arrow shrinks where the (S, A) policy is undecided, or stays."""
    shown = arrow_cells(grid)
    shifts = centres(grid, moves) - centres(grid, [(0, 0)])
    return outlines(centres(grid, grid.cells[shown]), arrow_stride(grid) * policy[shown] @ shifts)


def arrow_stride(grid: Grid) -> int:
    """A large grid has an arrow only in every so many rows and columns."""
    return int(np.ceil(np.sqrt(grid.walls.size) / MOST_ARROWS))


def arrow_cells(grid: Grid) -> Bools:
    """(S,): which cells have an arrow."""
    is_on_stride = (grid.cells % arrow_stride(grid) == 0).all(1)
    return is_on_stride & ~grid.walls.ravel()


def outlines(middles: Floats, shifts: Floats) -> Floats:
    """(n, 5, 2): arrows at the (n, 2) middles, a little shorter than their (n, 2) shifts."""
    turned = 0.9 * _as_complex(shifts)[:, None] * ARROW
    return _as_points(_as_complex(middles)[:, None] + turned)


@lru_cache(maxsize=16)
def net(n_rows: int, n_columns: int) -> Net:
    """The mesh for a grid of this shape. It always has the outermost rows and columns."""
    stride = ceil(max(n_rows, n_columns) / MOST_MESH_LINES)
    rows, columns = (np.r_[0 : side - 1 : stride, side - 1] for side in (n_rows, n_columns))
    knots = rows[:, None] * n_columns + columns
    lines = np.concatenate([np.append(line, -1) for line in (*knots, *knots.T)])
    return Net(knots.ravel(), lines)


def mesh(shape: tuple[int, int], points: Floats) -> Floats:
    """The lines that join a grid's (S, 2) points as its cells are joined, as one (n, 2) line with gaps of NaN."""
    lines = net(*shape).lines
    return np.where(lines[:, None] < 0, np.nan, points[lines])


def lanes(edges: Ints, coordinates: Floats) -> Lanes:
    """Lines for (E, 2) edges between (S, 2) coordinates. The two ways along a street lie side by side."""
    ends = _as_complex(coordinates)[edges]
    width = float(np.clip(100 / np.sqrt(len(edges)), 1, 4))
    rightwards = -1j * np.exp(1j * np.angle(np.diff(ends)))
    offset = LANE * width * np.ptp(coordinates, axis=0).max()
    return Lanes(_as_points(ends + offset * rightwards), width)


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


def _as_complex(points: Floats) -> np.ndarray:
    """(n, 2) points as x + iy, so that multiplying turns and scales them."""
    return points @ (1, 1j)


def _as_points(places: np.ndarray) -> Floats:
    return np.stack([places.real, places.imag], axis=-1)
