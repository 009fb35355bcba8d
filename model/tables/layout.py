"""Finds the table in a text: its separator, its header and its decimal mark."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

from model.tables.cells import MISSING, NUMBERS

SEPARATORS, SAMPLE_ROWS, MOST_COLUMNS = "\t;,| ", 300, 5000  # the first that fits is taken
VALUE = re.compile(r"[-+−]?[.,]?\d[\d.,:/+\-\seETZ]*")  # a number, a date or a time
UNIT = re.compile(r"\(.*\)|\[.*\]|[-%]?|°.|\w{1,3}/\w{1,3}")


class Layout(NamedTuple):
    separator: str
    names: list[str]
    first_row: int  # of data, counted from 0
    first_line: int  # which differs if a cell above holds a line break
    sample: list[list[str]]


def find_layout(text: str) -> Layout:
    head = list(islice(io.StringIO(text), 10 * SAMPLE_ROWS))
    separator = max(SEPARATORS, key=lambda each: _fitness(head, each))
    rows = _rows(head, separator)
    if not rows:
        raise ValueError("The file has no rows.")
    width = _usual_width(rows)
    if width > MOST_COLUMNS:
        raise ValueError(f"The table has {width:,} columns, and the limit is {MOST_COLUMNS:,}.")
    table = [row for row in rows if not row.cells[0].startswith("#") or len(row.cells) == width]
    first = _first_data_row([row.cells for row in table], width)
    *_, upper, names = [], [], *(row.cells for row in table[:first])
    names = upper if _are_units(names, upper) else names
    if names and len(names) < width - 1 and any(any(row.cells[len(names) + 1 :]) for row in table[first:]):
        names = []  # that was a title
    if len(names) == 1 and width == 2 and separator == ",":
        raise ValueError("The header has one column and the rows have two. If those are decimal commas, use points.")
    start = table[first] if first < len(table) else Row(rows[-1].number + 1, len(head), [])
    names = [*names, *[""] * (width - len(names))]
    return Layout(separator, names, start.number, start.line, [row.cells for row in table[first:]])


def decimal_mark(layout: Layout) -> str:
    cells = [cell for row in layout.sample for cell in row]
    comma, point = ({cell for cell in cells if NUMBERS[mark].fullmatch(cell)} for mark in ",.")
    if comma - point or point - comma:
        return "," if len(comma - point) > len(point - comma) else "."
    either = [cell for cell in cells if "," in cell and cell in comma]
    if either and layout.separator != ";":
        raise ValueError(
            f"{either[0]!r} could have a decimal comma or a comma for thousands. Save the numbers with decimal points "
            'and no grouping, or pass decimal="," or decimal=".".'
        )
    return "," if either else "."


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
    """Whether it splits most rows alike. A space has to split them all, since text and dates hold spaces."""
    rows = _rows(lines, separator)
    if not rows or (width := _usual_width(rows)) == 1:
        return 0
    share = sum(len(row.cells) == width for row in rows) / len(rows)
    return float(share == 1) if separator == " " else 1 + (share > 0.6)


def _first_data_row(rows: list[list[str]], width: int) -> int:
    """The first with values, and no words, in the columns that mostly hold values. Without any, the second."""
    padded = [[*cells, *[""] * (width - len(cells))] for cells in rows]
    kinds = [
        [0 if cell in MISSING else 1 if VALUE.fullmatch(cell) else -1 for cell in cells[:width]] for cells in padded
    ]
    later = kinds[min((len(kinds) + 1) // 2, len(kinds) - 1) :]
    numeric = [column for column in range(width) if sum(row[column] for row in later) > 0]
    full = [number for number, cells in enumerate(rows) if len(cells) >= width and 2 * sum(map(bool, cells)) > width]
    for number in full:
        if numeric and min(kinds[number][column] for column in numeric) >= 0 < sum(kinds[number][c] for c in numeric):
            # A row of data can itself be short or spoilt, so go back to the last that has words only.
            headers = [each for each in range(number) if max(kinds[each]) < 1]
            return headers[-1] + 1 if headers else int(number > 0) * number
    return (full[0] if full else 0) + 1
