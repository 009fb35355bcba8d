"""Finds the table in a text: its separator, its header and its decimal mark."""

import csv
import io
import re
from collections import Counter
from itertools import islice, zip_longest
from typing import NamedTuple

from model.tables.cells import MISSING, NUMBERS

SEPARATORS, SAMPLE_ROWS, MOST_COLUMNS = "\t;,| ", 300, 5000  # the first that fits is taken
VALUE = re.compile(r"[-+−]?[.,]?\d[\d.,:/+\-\seETZ]*")  # a number, a date or a time
CENSORED = re.compile(r"[<>].*|n\.?d\.?|missing", re.IGNORECASE)
UNIT = re.compile(r"\(.*\)|\[.*\]|[-%]?|°.|\w{1,3}/\w{1,3}")


class Layout(NamedTuple):
    separator: str
    names: list[str]
    first_row: int  # of data, counted from 0
    first_line: int  # which differs if a cell above holds a line break
    sample: list[list[str]]


def find_layout(text: str) -> Layout:
    head = [line.removeprefix("# ") for line in islice(io.StringIO(text), 10 * SAMPLE_ROWS)]  # as NumPy marks a header
    separator = max(SEPARATORS, key=lambda each: _fitness(head, each))
    rows = _rows(head, separator)
    if not rows:
        raise ValueError("The file has no rows.")
    width = _usual_width(rows)
    if width > MOST_COLUMNS:
        raise ValueError(f"The table has {width:,} columns, and the limit is {MOST_COLUMNS:,}.")
    first = _first_data_row([row.cells for row in rows], width)
    upper, names = (rows[number].cells if number >= 0 else [] for number in (first - 2, first - 1))
    names = upper if _are_units(names, upper) else names
    if 0 < len(names) < width and any(any(row.cells[len(names) :]) for row in rows[first:]):
        is_apart = rows[first].number > rows[first - 1].number + 1
        if separator == "," and not is_apart and width <= 2 * len(names) and head[rows[first].line][0] != '"':
            raise ValueError(
                f"The header has {len(names)} columns and the rows have {width}. If those are decimal commas, use "
                "points, or separate the columns with semicolons."
            )
        names = ["", *names] if len(names) == width - 1 else []  # R leaves its row names untitled; or it was a title
    start = rows[first] if first < len(rows) else Row(rows[-1].number + 1, len(head), [])
    names = [*names, *[""] * (width - len(names))]
    return Layout(separator, names, start.number, start.line, [row.cells for row in rows[first:]])


def decimal_mark(layout: Layout) -> str:
    cells = [cell for row in layout.sample for cell in row]
    comma, point = ({cell for cell in cells if NUMBERS[mark].fullmatch(cell)} for mark in ",.")
    if comma - point or point - comma:
        return "," if len(comma - point) > len(point - comma) else "."
    # With semicolons a comma is decimal. So is a point, unless whole numbers beside it suggest that it groups.
    doubtful = "." if layout.separator == ";" else ","
    for column in zip_longest(*layout.sample, fillvalue=""):
        either = [cell for cell in column if doubtful in cell and cell in comma]
        if either and (doubtful == "," or any(map(str.isdigit, column))):
            raise ValueError(
                f"In {either[0]!r}, the {doubtful!r} could mark decimals or thousands. Save the numbers without "
                'grouping and with decimal points, or pass decimal="," or decimal=".".'
            )
    return "," if any("," in cell for cell in comma) else "."


class Row(NamedTuple):
    number: int
    line: int
    cells: list[str]


def _rows(lines: list[str], separator: str) -> list[Row]:
    """Those that are not empty."""
    reader, rows, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), [], 0
    try:
        for number, cells in enumerate(islice(reader, SAMPLE_ROWS)):
            if any(cells := [cell.strip() for cell in cells]):
                rows.append(Row(number, line, cells))
            line = reader.line_num
    except csv.Error as error:
        raise ValueError(f"This does not look like a table: {error}.") from None
    return rows


def _are_units(cells: list[str], header: list[str]) -> bool:
    named = [cell for cell, name in zip(cells, header, strict=False) if name]
    return len(named) >= max(2, sum(map(bool, cells))) and any(map(UNIT.fullmatch, named))


def _usual_width(rows: list[Row]) -> int:
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def _fitness(lines: list[str], separator: str) -> float:
    """Whether it splits most rows alike. A space counts only between values, since text holds spaces too."""
    rows = _rows(lines, separator)
    if not rows or (width := _usual_width(rows)) == 1:
        return 0
    share = sum(len(row.cells) == width for row in rows) / len(rows)
    if separator == " ":
        return 0.5 * (share > 0.6 and len(rows[0].cells) > 1 and any(map(VALUE.fullmatch, rows[-1].cells)))
    return 1 + (share > 0.6)


def _first_data_row(rows: list[list[str]], width: int) -> int:
    """The first with values, and no words, in the columns that mostly hold values. Without any, the second."""
    padded = [[*cells, *[""] * (width - len(cells))] for cells in rows]
    kinds = [
        [
            0 if cell in MISSING or CENSORED.fullmatch(cell) else 1 if VALUE.fullmatch(cell) else -1
            for cell in cells[:width]
        ]
        for cells in padded
    ]
    later = kinds[min((len(kinds) + 1) // 2, len(kinds) - 1) :]
    numeric = [column for column in range(width) if sum(row[column] for row in later) > 0]
    full = [number for number, cells in enumerate(rows) if len(cells) >= width and 2 * sum(map(bool, cells)) > width]
    for number in full:
        if numeric and min(kinds[number][column] for column in numeric) >= 0 < sum(kinds[number][c] for c in numeric):
            # A row of data can itself be short or spoilt, so go back to the last that has words only.
            headers = [each for each in range(number) if min(kinds[each]) < 0 and max(kinds[each]) < 1]
            return headers[-1] + 1 if headers else int(number > 0) * number
    return (full[0] if full else 0) + 1
