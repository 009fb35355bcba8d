"""Gridworlds from a text map or a picture, and their features from a table."""

import io
import re
import warnings
from itertools import dropwhile

import numpy as np

from model.arrays import Bools, whole
from model.files import Source, as_text, read_bytes
from model.irl.readers.episodes import Episodes
from model.irl.worlds.grid import MOST_CELLS, Grid
from model.tables import Table, TableSource

WALLS, OPEN, TERRAINS = "#Xx1@█", ". 0_", {"~": "water"}  # any other character is a terrain of that name
WORD, NUMBER = re.compile(r"([A-Za-z])(?!\1)([a-z])(?!\1|\2)[a-z]"), re.compile(r"\d+(\.\d*)?(e[-+]\d+)?")
PNG = b"\x89PNG"  # how such a file begins
MOST_PIXELS, MOST_TERRAINS = 25_000_000, 12


def read_map(source: Source, side: int | None = None, slip: float = 0.0, discount: float = 0.9) -> Grid:
    """A character or a pixel for each cell. Dark pixels are walls, and a picture shrinks to at most `side` cells."""
    content = read_bytes(source, 50_000_000)
    if content.startswith(PNG):
        walls = _dark_cells(content, side)
        return Grid(len(walls), len(walls[0]), walls, None, slip, discount)
    lines = _map_lines(as_text(content))
    width = max(map(len, lines), default=0)
    if not 0 < width * len(lines) <= MOST_CELLS:
        raise ValueError(f"A map needs 1 to {MOST_CELLS:,} cells, such as # and ., not {len(lines):,} × {width:,}.")
    cells = np.array([list(line.ljust(width)) for line in lines])
    others = sorted(set(cells.ravel().tolist()) - set(WALLS + OPEN))
    if len(others) > MOST_TERRAINS or set(others) & set(",;\t") or any(map(WORD.search, lines)):
        raise ValueError("This does not look like a map: use # for a wall and . for an open cell.")
    terrain = {TERRAINS.get(mark, mark): cells == mark for mark in others}
    return Grid(len(lines), width, np.isin(cells, list(WALLS)), terrain, slip, discount)


def read_features(source: TableSource | Table, grid: Grid, **columns: str) -> Grid:
    """The grid, with a further terrain for each other column of a table of cells. Cells that it omits get 0."""
    rows = Episodes(source, False, **columns)
    states, table = rows.states(grid.walls.size, grid), rows.table
    rows.refuse(np.bincount(states)[states] > 1, lambda _: "the cell is listed more than once")
    places, terrain = {rows.column(role) for role in ("state", "row", "column", "x", "y")}, dict(grid.terrain)
    for name in (name for name in table.frame if name not in places):
        values, layer = table.numbers(name)[0], np.zeros(grid.walls.size)
        rows.refuse(np.isnan(values), lambda at, name=name: table.fault(name, at))  # type: ignore[misc]
        layer[states] = values
        terrain[name] = layer.reshape(grid.shape)
    if places >= set(table.frame):
        raise ValueError("The table has no feature: it needs a column beside those that say which cell a row is.")
    return Grid(*grid.shape, grid.walls, terrain, grid.slip, grid.discount)


def _map_lines(text: str) -> list[str]:
    """A character for each cell, without a title, separators, or the labels that pandas writes."""
    lines = list(dropwhile(lambda line: not line or WORD.search(line), text.rstrip().splitlines()))
    rows = [re.split(r"\s*[,;\t]\s*|\s+", line.strip(" ").rstrip(",;\t")) for line in lines]
    if rows and rows[0] == ["", *map(str, range(len(rows[0]) - 1))]:
        rows = [row[1:] for row in rows[1:]]
    is_table = len({len(row) for row in rows}) == 1 and len(rows[0]) > 1
    if is_table and all(NUMBER.fullmatch(cell) for row in rows for cell in row):
        return ["".join("#" if float(cell) else "." for cell in row) for row in rows]
    if is_table and all(len(cell) == 1 for row in rows for cell in row) and any("." in row for row in rows):
        return ["".join(row) for row in rows]
    return [line.rstrip() for line in lines]


def _dark_cells(content: bytes, side: int | None) -> Bools:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            picture: Image.Image = Image.open(io.BytesIO(content), formats=["PNG"])
        if picture.width * picture.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        if picture.mode.startswith("I"):  # 16 bits
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("L")
    except Image.DecompressionBombError:
        raise ValueError(f"The picture has more than {MOST_PIXELS:,} pixels.") from None
    except (OSError, SyntaxError):
        raise ValueError("The picture is damaged or cut short.") from None
    if side:
        on_white.thumbnail((whole(side, "side"), side), Image.Resampling.BOX, reducing_gap=None)
    return np.asarray(on_white) < 128
