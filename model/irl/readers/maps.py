"""Gridworlds from a text map or a picture."""

import re

import numpy as np

from model.arrays import Bools, Floats, whole
from model.files import Source, as_text, read_bytes
from model.irl.readers.pictures import MOST_BYTES, Picture, is_picture
from model.irl.worlds.grid import MOST_CELLS, Grid
from model.tables import Doubt
from model.tables.workbook import is_workbook

WALLS = "#Xx1@█"
OPEN = ". 0_"
TERRAINS = {"~": "water"}  # any other character is a terrain of that name
MOST_TERRAINS = 12
WORD = re.compile(r"([A-Za-z])(?!\1)([a-z])(?!\1|\2)[a-z]")
NUMBER = re.compile(r"\d+(\.\d*)?([eE][-+]\d+)?")
MOVING_AI = re.compile(r"\s*type +\w+\s+height +(\d+)\s+width +(\d+)\s+map *\n", re.IGNORECASE)
# Trees, out of bounds and water cannot be entered from the ground. G is ground, and S, a swamp, is a terrain.
MOVING_AI_MARKS = str.maketrans("TOWG", "###.")


def read_map(
    source: Source, side: int | None = None, slip: float = 0.0, discount: float = 0.9, *, invert: bool | None = None
) -> Grid:
    """Read a grid from a text map, with a character for each cell, or from a picture, with a pixel for each.

    In text, # is a wall and . is open. Most other characters are each a terrain.

    Parameters
    ----------
    source : A path, a file's bytes or an open file.
    side : A picture shrinks to at most so many cells a side, and keeps its thin walls.
    slip, discount : As in `Grid`.
    invert : Whether a picture's light pixels are the walls, and not its dark ones. A mostly dark one needs this.
    """
    content = read_bytes(source, MOST_BYTES)
    if is_picture(content):
        walls = _picture_walls(Picture.read(content), side, invert)
        return Grid(len(walls), len(walls[0]), walls, slip=slip, discount=discount)
    lines = _map_lines(as_text(content))
    width = max(map(len, lines), default=0)
    if not 0 < width * len(lines) <= MOST_CELLS:
        raise ValueError(f"A map needs 1 to {MOST_CELLS:,} cells, such as # and ., not {len(lines):,} × {width:,}.")
    if not _are_marks(lines):
        raise ValueError("This does not look like a map: use # for a wall and . for an open cell.")
    cells = np.array([list(line.ljust(width)) for line in lines])
    terrain = {TERRAINS.get(mark, mark): cells == mark for mark in _terrain_marks(lines)}
    return Grid(len(lines), width, np.isin(cells, list(WALLS)), terrain, slip, discount)


def is_map(content: bytes) -> bool:
    """Whether a file is for `read_map`, and not a table, going by its content alone."""
    if is_picture(content):
        return True
    if is_workbook(content):
        return False
    try:
        text = as_text(content[:200_000])
    except ValueError:
        return False
    if MOVING_AI.match(text):
        return True
    lines = text.strip("\n").splitlines()[:100]
    title, body = _split_title(lines)
    if sum(map(bool, title)) > len(body):
        return False
    rows = _separated(body)
    if _are_numbers(rows):
        # Only 0 and one other number, and no header: a table of steps has more kinds.
        values = {float(cell) for row in rows for cell in row}
        above = title[-1].rstrip(",;\t") if title else ""
        has_header = len(re.split("[,;\t]", above)) == len(rows[0]) or bool(re.search(r"(?i)\b(state|row|y)\b", above))
        return not has_header and 0 in values and len(values) <= 2
    marks = _map_lines("\n".join(body))
    has_values = any(digit in "".join(marks) for digit in "23456789") and all(map(NUMBER.search, marks[1:]))
    is_column = all(map(str.isdigit, marks)) and len(set(map(len, marks))) > 1
    has_names = _are_numbers(rows[1:])
    return max(map(len, marks), default=0) > 1 and _are_marks(marks) and not (has_values or is_column or has_names)


def _picture_walls(picture: Picture, side: int | None, invert: bool | None) -> Bools:
    height, width = picture.shades.shape
    if side is None or max(height, width) <= whole(side, "side"):
        if height * width > MOST_CELLS:
            cause = f"The picture has {width:,} × {height:,} pixels, and a grid up to {MOST_CELLS:,} cells."
            raise Doubt(cause, "side", {f"{cells} cells a side": {"side": cells} for cells in (64, 256)})
        return picture.wall_pixels(invert)
    n_rows, n_columns = (max(1, round(length * side / max(height, width))) for length in (height, width))

    def locate(rows: Floats, columns: Floats) -> tuple[Floats, Floats]:
        return (rows + 0.5) / n_rows, (columns + 0.5) / n_columns

    return picture.walls((n_rows, n_columns), locate, invert)


def _map_lines(text: str) -> list[str]:
    """A character for each cell, without a title, separators, or the labels that pandas writes."""
    if heading := MOVING_AI.match(text):
        lines = text[heading.end() :].translate(MOVING_AI_MARKS).split()
        height, width = map(int, heading.groups())
        if len(lines) != height or any(len(line) != width for line in lines):
            raise ValueError(f"The map does not have the {height} rows of {width} cells that its heading says.")
        return lines
    _, lines = _split_title(text.rstrip().splitlines())
    rows = _separated(lines)
    if _are_numbers(rows):
        return ["".join("#" if float(cell) else "." for cell in row) for row in rows]
    if rows and all(len(cell) == 1 for row in rows for cell in row) and any("." in row for row in rows):
        return ["".join(row) for row in rows]
    return [line.rstrip() for line in lines]


def _split_title(lines: list[str]) -> tuple[list[str], list[str]]:
    """The title's lines, and the map's, which begin with the first line that has no word.

    Capitals make a word if their letters occur nowhere below them.
    """
    for at, line in enumerate(lines):
        letters = set(filter(str.isalpha, line))
        is_in_capitals = len(letters) > 2 and not set(line) & set("#.") and at + 1 < len(lines)
        is_alien = is_in_capitals and not letters & set("".join(lines[at + 1 :]))
        if line.strip(",;\t") and not WORD.search(line) and not is_alien:
            return lines[:at], lines[at:]
    return lines, []


def _separated(lines: list[str]) -> list[list[str]]:
    """The rows of cells, if separators split every line alike, and otherwise none."""
    trimmed = [line.replace('"', "").strip(" ").rstrip(",;\t") for line in lines]
    rows = [re.split(r"\s*[,;\t]\s*|\s+", line) for line in trimmed if line]
    if rows and rows[0] == ["", *map(str, range(len(rows[0]) - 1))]:
        rows = [row[1:] for row in rows[1:]]
    return rows if len({len(row) for row in rows}) == 1 and len(rows[0]) > 1 else []


def _are_numbers(rows: list[list[str]]) -> bool:
    return bool(rows) and all(NUMBER.fullmatch(cell) for row in rows for cell in row)


def _terrain_marks(lines: list[str]) -> list[str]:
    return sorted(set("".join(lines)) - set(WALLS + OPEN))


def _are_marks(lines: list[str]) -> bool:
    others = _terrain_marks(lines)
    return len(others) <= MOST_TERRAINS and not set(others) & set(",;\t") and not any(map(WORD.search, lines))
