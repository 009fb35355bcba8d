"""Where a grid's cells lie in the user's own coordinates: x and y, or longitude and latitude."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from model.arrays import Floats, Ints, finite, whole
from model.irl.worlds.grid import MOST_CELLS, from_xy, to_xy

EARTH_RADIUS = 6_371_008.8  # the mean, in metres
Extent = Sequence[float]  # left, right, bottom, top


@dataclass(frozen=True, eq=False)
class Projection:
    """The azimuthal equidistant projection, in metres east and north of a centre. Without a centre, it does nothing."""

    axes: Floats | None = None  # (3, 3): east, north and up at the centre

    @classmethod
    def around(cls, degrees: Floats) -> Self:
        """Centred among (N, 2) longitudes and latitudes, even across the date line."""
        x, y, z = np.median(_on_sphere(degrees), axis=0)
        longitude = np.arctan2(y, x)
        latitude = np.arctan2(z, np.hypot(x, y))
        up = _on_sphere(np.degrees([longitude, latitude]))
        east = np.array([-np.sin(longitude), np.cos(longitude), 0])
        return cls(np.array([east, np.cross(up, east), up]))

    def forward(self, points: Floats) -> Floats:
        """(..., 2) places in the plane, from (..., 2) points in the user's units."""
        if self.axes is None:
            return points
        local = _on_sphere(points) @ self.axes.T
        angle = np.arctan2(np.hypot(local[..., 0], local[..., 1]), local[..., 2])
        return EARTH_RADIUS * local[..., :2] / np.sinc(angle / np.pi)[..., None]

    def inverse(self, plane: Floats) -> Floats:
        """(..., 2) points in the user's units, from (..., 2) places in the plane."""
        if self.axes is None:
            return plane
        angle = np.linalg.norm(plane, axis=-1, keepdims=True) / EARTH_RADIUS
        local = np.concatenate([plane / EARTH_RADIUS * np.sinc(angle / np.pi), np.cos(angle)], axis=-1)
        x, y, z = np.moveaxis(local @ self.axes, -1, 0)
        return np.degrees(np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], axis=-1))


@dataclass(frozen=True, eq=False)
class Frame:
    """A grid of square cells, laid over the plane that the user's points are projected onto."""

    projection: Projection
    corner: Floats  # the grid's bottom left, in the plane
    cell_size: float
    shape: tuple[int, int]  # rows and columns

    @classmethod
    def over(cls, projection: Projection, plane: Floats, cell_size: float | None, side: int) -> Self:
        """Just large enough for (N, 2) places in the plane. The outermost are at the centres of cells.

        Without a `cell_size`, it has `side` cells along its longer axis.
        """
        spans = np.ptp(plane, axis=0)
        if not spans.any():
            raise ValueError("The tracks never move, so there is nothing to lay a grid over.")
        if cell_size is None:
            cell_size = spans.max() / (whole(side, "side", 2) - 1)
        size = _checked(cell_size, spans)
        columns, rows = np.floor((spans / size + 0.5).round(9)).astype(int) + 1
        return cls(projection, plane.min(axis=0) - size / 2, size, (int(rows), int(columns)))

    @classmethod
    def within(cls, projection: Projection, extent: Extent, cell_size: float | None, side: int) -> Self:
        """Covering an `extent` in the user's units. Without a `cell_size`, it has `side` cells the longer way."""
        left, right, bottom, top = checked_extent(extent)
        lattice = np.meshgrid(np.linspace(left, right, 9), np.linspace(bottom, top, 9))  # projected edges are curves
        plane = projection.forward(np.stack(lattice, axis=-1).reshape(-1, 2))
        spans = np.ptp(plane, axis=0)
        if cell_size is None:
            cell_size = spans.max() / whole(side, "side", 2)
        size = _checked(cell_size, spans)
        columns, rows = np.ceil((spans / size).round(9)).astype(int)
        return cls(projection, plane.min(axis=0), size, (int(rows), int(columns)))

    @property
    def in_degrees(self) -> bool:
        """Whether the user's units are longitude and latitude."""
        return self.projection.axes is not None

    def states(self, plane: Floats) -> Ints:
        """(N,): the state at each of (N, 2) places in the plane, or -1 off the grid. Its edges count as on it."""
        rows, columns = self.shape
        scaled = ((plane - self.corner) / self.cell_size).round(9)
        is_inside = ((scaled >= 0) & (scaled <= (columns, rows))).all(axis=1)
        x, y = np.clip(scaled, 0, (columns - 1, rows - 1)).astype(int).T
        return np.where(is_inside, np.ravel_multi_index(from_xy(self.shape, x, y), self.shape), -1)

    def place(self, rows: Floats, columns: Floats) -> Floats:
        """(..., 2) in the user's units. Whole rows and columns are the centres of cells."""
        scaled = to_xy(self.shape, rows, columns) + 0.5
        return self.projection.inverse(self.corner + self.cell_size * scaled)


def checked_extent(extent: Extent) -> Floats:
    """(4,): the left, right, bottom and top edges, or a ValueError if they enclose nothing."""
    edges = finite(extent, "extent")
    if edges.shape != (4,) or edges[0] == edges[1] or edges[2] == edges[3]:
        raise ValueError(f"extent must be (left, right, bottom, top), with some width and height, not {extent}.")
    return edges


def _checked(size: float, spans: Floats) -> float:
    if not 0 < size < np.inf or np.prod(spans / size + 1) > MOST_CELLS:
        raise ValueError(
            f"Tracks that span {spans[0]:g} by {spans[1]:g} need a cell size "
            f"that gives 1 to {MOST_CELLS:,} cells, not {size:g}. For longitude and latitude, it is in metres."
        )
    return float(size)


def _on_sphere(degrees: Floats) -> Floats:
    longitude, latitude = np.moveaxis(np.radians(degrees), -1, 0)
    ring = np.cos(latitude)
    return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], axis=-1)
