"""A gridworld with walls and terrain, and paths on it as demonstrations."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from operator import index

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from model.arrays import Floats, Ints, finite
from model.irl.mdp import MDP, Demos, Task, checked_discount
from model.irl.trips.graph import Graph
from model.irl.trips.positions import NameTurn
from model.irl.trips.trips import Trips, trips_on

Cell = tuple[int, int]  # (row, column), from the top left
MOVES = ((0, 0), (0, 1), (1, 0), (0, -1), (-1, 0))  # the actions
MOVE_NAMES = ("stay", "right", "down", "left", "up")
FEWEST_STAYS = 5  # added to a path's end: without them, the likelihood never sees that it stopped
CELLS_PER_STAY = 3  # along the longer side. Paths on a large grid have more moves, so they get more stays.
MOST_CELLS = 2048**2
MOST_CELLS_WITH_TURNS = 64**2  # by default, since turns make a fit to trips about ten times slower


def as_cells(cells: Iterable[Cell]) -> tuple[Cell, ...]:
    """The cells as pairs of Python integers, or a ValueError that says what is wrong with them."""
    try:
        checked = tuple((index(row), index(column)) for row, column in cells)
    except TypeError, ValueError:
        raise ValueError(f"Expected (row, column) pairs of whole numbers, not {reprlib.repr(cells)}.") from None
    if any(min(cell) < 0 for cell in checked):
        raise ValueError("Rows and columns count from 0, so a cell cannot be negative.")
    return checked


def to_xy(shape: tuple[int, int], rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(..., 2): x and y on a grid of this shape. Rows count down from the top, and y up from the bottom."""
    return np.stack(np.broadcast_arrays(columns, shape[0] - 1 - rows), axis=-1)


def from_xy(shape: tuple[int, int], x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and the columns at x and y. Turning a grid upside down is its own inverse."""
    columns, rows = np.moveaxis(to_xy(shape, y, x), -1, 0)
    return rows, columns


def slippery(destinations: Ints, slip: float, discount: float) -> MDP:
    """Each action leads to its (S, A) destination or, with probability `slip`, to another action's."""
    n_states, n_moves = destinations.shape
    chances = np.where(np.eye(n_moves), 1 - _checked_slip(slip), slip / (n_moves - 1))
    actions, moves = np.nonzero(chances)  # the outcomes that can happen, in any state
    index_type = sparse.get_index_dtype(maxval=n_states * len(moves))  # small indices halve a large grid's memory
    successors = destinations.astype(index_type).take(moves, axis=1).ravel()
    row_starts = np.arange(0, len(successors) + 1, len(moves) // n_moves, dtype=index_type)
    probabilities = np.tile(chances[actions, moves], n_states)
    transitions = sparse.csr_array((probabilities, successors, row_starts), shape=(n_states * n_moves, n_states))
    return MDP(transitions, discount)


def _checked_slip(slip: float) -> float:
    if not 0 <= slip <= 1:
        raise ValueError(f"slip must be a probability from 0 to 1, not {slip}.")
    return slip


class Grid:
    """A map of square cells. Give its `task`, and its `demos` or `trips`, to `fit`.

    A cell is (row, column) from the top left, and its state is row * columns + column. The five actions are stay,
    right, down, left and up. A move into a wall or the edge stays put.

    Parameters
    ----------
    rows, columns : The size in cells.
    walls : (rows, columns): true where a cell cannot be entered.
    terrain : By name, (rows, columns) amounts, such as of mud. Each becomes a feature.
    slip : The chance that one of the four other actions happens instead of the chosen one.
    discount : At least 0, and below 1.
    """

    def __init__(
        self,
        rows: int,
        columns: int,
        walls: ArrayLike | None = None,
        terrain: Mapping[str, ArrayLike] | None = None,
        slip: float = 0.0,
        discount: float = 0.9,
    ) -> None:
        if min(rows, columns) < 1:
            raise ValueError(f"A grid needs at least one row and one column, not {rows} × {columns}.")
        if rows * columns > MOST_CELLS:
            raise ValueError(f"A grid can have up to {MOST_CELLS:,} cells, not {rows:,} × {columns:,}.")
        self.stays = max(FEWEST_STAYS, max(rows, columns) // CELLS_PER_STAY)
        self.shape = (rows, columns)
        self.slip = _checked_slip(slip)
        self.discount = checked_discount(discount)
        self.walls = np.zeros(self.shape, bool) if walls is None else self._layer(walls, "walls") != 0
        self.terrain = {name: self._layer(layer, name) for name, layer in (terrain or {}).items()}
        self.cells: Ints = np.indices(self.shape).reshape(2, -1).T  # each state's (row, column)

    def __repr__(self) -> str:
        return f"Grid({self.shape[0]} × {self.shape[1]}, {self.walls.sum()} walls, terrain {list(self.terrain)})"

    @cached_property
    def task(self) -> Task:
        """The grid's MDP, with (S, F) features: x (rightwards), y (upwards), and then each terrain."""
        if self.walls.all():
            raise ValueError("Every cell is a wall: erase some to make room for a path.")
        features = [to_xy(self.shape, *self.cells.T), *(layer.ravel() for layer in self.terrain.values())]
        return Task(slippery(self._destinations, self.slip, self.discount), np.column_stack(features), spatial=True)

    def is_open(self, cell: Cell) -> bool:
        """Whether a (row, column) is on the grid, and no wall."""
        return 0 <= cell[0] < self.shape[0] and 0 <= cell[1] < self.shape[1] and not self.walls[tuple(cell)]

    def state(self, cell: Cell) -> int:
        """The state of a (row, column), which must be open."""
        if not self.is_open(cell):
            raise ValueError(f"Cell ({cell[0]}, {cell[1]}) is a wall or lies outside the grid.")
        return int(cell[0] * self.shape[1] + cell[1])

    def demos(self, paths: Iterable[Sequence[Cell]]) -> Demos:
        """Paths of side-by-side (row, column) cells, as demonstrations. Each gets some stays at its end."""
        return Demos(self._steps(as_cells(path), number) for number, path in enumerate(paths))

    def trips(self, paths: Iterable[Sequence[Cell]], turns: bool | NameTurn | None = None) -> Trips:
        """Paths of side-by-side cells, each bound for its own last cell. Slip and discount play no part.

        With `turns`, a fit also learns what left turns, right turns and U-turns cost. By default it does so on up to
        4,096 open cells. A function can name the kinds of turn instead, as in `Network.trips`.
        """
        if turns is None:
            turns = int((~self.walls).sum()) <= MOST_CELLS_WITH_TURNS
        steps = [self._steps(as_cells(path), number) for number, path in enumerate(paths)]
        states = [[state for state, _ in path] for path in steps]
        return trips_on(self.graph, states, turns)

    @cached_property
    def graph(self) -> Graph:
        """The moves between open cells."""
        tails, actions = np.nonzero(self._destinations != np.arange(self.walls.size)[:, None])
        if not len(tails):
            raise ValueError("No two open cells are side by side, so no trip can be made.")
        edges = np.column_stack([tails, self._destinations[tails, actions]])
        return Graph(self.walls.size, edges, coordinates=self.task.features[:, :2], actions=actions)

    def route(self, *waypoints: Cell) -> list[Cell]:
        """A path through `waypoints`: the shortest that avoids the walls, and of those the straightest."""
        states = [self.state(cell) for cell in as_cells(waypoints)]
        n_states, n_moves = self._destinations.shape
        edges = np.repeat(np.arange(n_states), n_moves), self._destinations.ravel()
        graph = sparse.csr_array((np.ones(n_states * n_moves), edges))
        path = states[:1]
        for origin, goal in pairwise(states):
            distance = dijkstra(graph, indices=goal, unweighted=True)
            if np.isinf(distance[origin]):
                raise ValueError(f"Walls cut {self.cells[origin].tolist()} off from {self.cells[goal].tolist()}.")
            down, right = self.cells[goal] - self.cells[origin]
            off_line = abs((self.cells - self.cells[origin]) @ (right, -down))  # grows with the distance from it
            while path[-1] != goal:
                neighbours = self._destinations[path[-1]]
                path.append(min(neighbours, key=lambda state: (distance[state], off_line[state])))
        return [divmod(int(state), self.shape[1]) for state in path]

    @cached_property
    def _destinations(self) -> Ints:
        """(S, 5): where each move leads."""
        row, column = np.moveaxis(self.cells[:, None] + MOVES, 2, 0)
        is_wall = np.pad(self.walls, 1, constant_values=True)  # so is all that lies beyond the edge
        blocked = is_wall[row + 1, column + 1] | self.walls.reshape(-1, 1)
        return np.where(blocked, np.arange(self.walls.size)[:, None], row * self.shape[1] + column)

    def _steps(self, path: Sequence[Cell], number: int) -> list[tuple[int, int]]:
        if len(path) < 2:
            raise ValueError(f"Path {number} needs at least two cells.")
        steps = []
        for here, there in pairwise(path):
            move = there[0] - here[0], there[1] - here[1]
            if move not in MOVES:
                raise ValueError(f"Path {number} jumps from {here} to {there}: Grid.route fills such gaps.")
            steps.append((self.state(here), MOVES.index(move)))
        stay = (self.state(path[-1]), MOVES.index((0, 0)))
        return steps + [stay] * self.stays

    def _layer(self, values: ArrayLike, name: str) -> Floats:
        layer = finite(values, name)
        if layer.shape != self.shape:
            raise ValueError(f"{name} must have the grid's shape {self.shape}, not {layer.shape}.")
        return layer
