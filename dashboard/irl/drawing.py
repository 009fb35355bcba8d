"""What a person has drawn on the board."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise, product
from typing import Self

import numpy as np

from dashboard.irl.board_case import Path
from model.irl import Grid
from model.irl.worlds.grid import Cell, as_cells

TERRAINS = ("mud", "water", "grass")
MOST_CELLS = 200_000


@dataclass(frozen=True)
class Drawing:
    """Paths, walls and terrain, on cells given as (row, column). Each edit returns a new drawing.

    A drawing has no size, and a wall only covers what is under it, so nothing is lost when a board shrinks or
    a wall is painted.
    """

    paths: tuple[Path, ...] = ()
    walls: frozenset[Cell] = frozenset()
    terrain: Mapping[Cell, str] = field(default_factory=dict)
    from_file: bool = False  # whether it began as the user's own map

    def __post_init__(self) -> None:
        set_field = object.__setattr__
        set_field(self, "paths", tuple(as_cells(path) for path in self.paths))
        set_field(self, "walls", frozenset(as_cells(self.walls)))
        set_field(self, "terrain", dict(zip(as_cells(self.terrain), self.terrain.values(), strict=True)))
        if unknown := set(self.terrain.values()) - set(TERRAINS):
            raise ValueError(f"Terrain must be one of {', '.join(TERRAINS)}, not {unknown.pop()!r}.")
        self._check_size()
        for path in self.paths:
            _check_path(path)

    def _check_size(self) -> None:
        count = sum(map(len, [*self.paths, self.walls, self.terrain]))
        if count > MOST_CELLS:
            raise ValueError(f"A drawing can have {MOST_CELLS:,} cells in all, not {count:,}.")
        furthest = max(map(max, chain(*self.paths, self.walls, self.terrain)), default=0)
        if furthest > MOST_CELLS:
            raise ValueError(f"A cell at {furthest:,} is far beyond any board.")

    def __hash__(self) -> int:
        return hash((self.paths, self.walls))

    def with_path(self, cells: Iterable[Cell]) -> Self:
        """With one more path. Each of its cells must be beside the last, or the same: `Grid.route` fills gaps."""
        return replace(self, paths=(*self.paths, tuple(cells)))

    def with_walls(self, cells: Iterable[Cell]) -> Self:
        """With walls on these cells too."""
        return replace(self, walls=self.walls.union(as_cells(cells)))

    def with_terrain(self, kind: str, cells: Iterable[Cell]) -> Self:
        """With these cells painted as "mud", "water" or "grass", in place of any terrain that they had."""
        return replace(self, terrain={**self.terrain, **dict.fromkeys(as_cells(cells), kind)})

    def erased(self, cells: Iterable[Cell]) -> Self:
        """Remove what is on top in each cell: a wall, or else the paths through it, or else terrain."""
        rubbed = set(as_cells(cells))
        bare = rubbed - self.walls
        cleared = bare.difference(*self.paths)
        return replace(
            self,
            paths=tuple(path for path in self.paths if bare.isdisjoint(path)),
            walls=self.walls - rubbed,
            terrain={cell: kind for cell, kind in self.terrain.items() if cell not in cleared},
        )

    def cropped(self, rows: int, columns: int) -> Self:
        """Without what lies wholly off a board of this size."""

        def is_on(cell: Cell) -> bool:
            return cell[0] < rows and cell[1] < columns

        return replace(
            self,
            paths=tuple(path for path in self.paths if any(map(is_on, path))),
            walls=frozenset(filter(is_on, self.walls)),
            terrain={cell: kind for cell, kind in self.terrain.items() if is_on(cell)},
        )

    def grid(self, rows: int, columns: int, slip: float = 0.0, discount: float = 0.9) -> Grid:
        """The world that a board of this size shows. Each terrain that is in view becomes a feature."""
        layers = {kind: np.zeros((rows, columns), bool) for kind in ("wall", *TERRAINS)}
        for (row, column), kind in {**self.terrain, **dict.fromkeys(self.walls, "wall")}.items():
            if row < rows and column < columns:
                layers[kind][row, column] = True
        walls = layers.pop("wall")
        return Grid(rows, columns, walls, {kind: at for kind, at in layers.items() if at.any()}, slip, discount)


def blocks(given: Iterable[Sequence[int]]) -> list[Cell]:
    """The cells of each [row, column] or [top, left, bottom, right]."""
    cells: list[Cell] = []
    for block in given:
        corners = [tuple(block[:2]), tuple(block[2:] or block)]  # a single cell is both of its corners
        (top, left), (bottom, right) = as_cells(corners)  # type: ignore[arg-type]
        size = (bottom - top + 1) * (right - left + 1)
        if bottom < top or not 0 < size <= MOST_CELLS - len(cells):
            raise ValueError(f"{block} is no [top, left, bottom, right] of a size that a board can hold.")
        cells += product(range(top, bottom + 1), range(left, right + 1))
    return cells


def example() -> Drawing:
    """For a 16 × 16 board: three paths to one goal, past a wall and round a pond, with a second pond."""
    ponds = [(row, column) for row in range(8, 12) for column in range(6, 10)]
    ponds += [(row, column) for row in range(13, 15) for column in range(12, 15)]
    world = Drawing().with_walls((row, 6) for row in range(4)).with_terrain("water", ponds)
    route = Grid(16, 16).route
    waypoints = [
        [(1, 1), (5, 5), (5, 11)],
        [(10, 1), (9, 4), (6, 5), (6, 9), (5, 11)],
        [(14, 5), (12, 8), (12, 10), (5, 11)],
    ]
    return replace(world, paths=tuple(tuple(route(*points)) for points in waypoints))


def _check_path(path: Path) -> None:
    if len(set(path)) < 2:
        raise ValueError("A path needs at least two cells: drag across the board to draw one.")
    for here, there in pairwise(path):
        if abs(here[0] - there[0]) + abs(here[1] - there[1]) > 1:
            raise ValueError(f"A path jumps from {here} to {there}: Grid.route fills such gaps.")
