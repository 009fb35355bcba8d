"""Finds the header among a file's first rows. Rows are numbered from 1, as a spreadsheet shows them."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

from model.arrays import Ints
from model.tables.cells import MISSING, Kind, Pieces, Style, kind_of
from model.tables.doubts import Doubt

Rows = dict[int, list[Any]]  # those that are not empty, by number
HEAD_ROWS = 300  # the first rows, which are searched for the header
MOST_COLUMNS = 5000
CENSORED = re.compile(r"[<>].*|n\.?d\.?|missing", re.IGNORECASE)
UNIT = re.compile(r"\(.*\)|\[.*\]|%|°.?|\w{1,3}/\w{1,3}|[kcmµn]?[mgsLV]|min|sec|deg")
YEAR = re.compile(r"(?:18|19|20|21)\d\d(?:\.0)?")


class Layout(NamedTuple):
    """Where a file's header and data are."""

    header: int | None  # its row
    names: list[str]
    first_row: int  # of data
    width: int  # of most rows of data
    left_out: dict[int, str]  # by row above the data: why


@dataclass
class Sheet:
    """A file's cells below its header, before they are interpreted."""

    layout: Layout
    rows: Ints  # their numbers in the file
    columns: list[Pieces]  # which may outnumber the names
    style: Style
    sheets: tuple[str, ...] = ()  # the names of all a workbook's sheets
    name: str | None = None  # of this one


def find_layout(rows: Rows, header: int | None = None) -> Layout:
    """Where the data begin, and the columns' names. `header` is a row's number, False for none, or None to look."""
    if not rows:
        raise ValueError("The file has no rows.")
    head = _Head(rows)
    if header is None:
        header = head.header()
    elif header is not False and header not in rows:
        raise ValueError(f"Row {header!r} cannot be the header: rows count from 1, and it must not be empty.")

    if header:
        left_out = {number: "it is above the header" for number in rows if number < header}
        if head.are_units(header + 1):
            left_out[header + 1] = "it gives the units"
        first_row = max([header, *left_out]) + 1
    else:
        first_row = next((number for number in rows if not head.is_title(number)), min(rows))
        left_out = {number: "it is a title" for number in rows if number < first_row}
    names = [_as_name(cell) for cell in rows[header]] if header else []
    data = {number: cells for number, cells in rows.items() if number >= first_row}
    return Layout(header or None, names, first_row, usual_width(data or rows), left_out)


def usual_width(rows: Rows) -> int:
    """The length of row that accounts for the most cells. Titles and notes are short, so they count for little."""
    counts = Counter(len(cells) for cells in rows.values())
    repeated = [width for width in counts if counts[width] > 1] or [len(rows[max(rows)])]
    return max(repeated, key=lambda width: width * counts[width])


def _as_name(cell: Any) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


class _Head:
    """A header is known by having words where the rows below have values."""

    def __init__(self, rows: Rows) -> None:
        width = max(map(len, rows.values()))
        if width > MOST_COLUMNS:
            raise ValueError(f"The table has {width:,} columns, and the limit is {MOST_COLUMNS:,}.")
        self.rows = {number: [*cells, *[""] * (width - len(cells))] for number, cells in rows.items()}
        self.filled = {number: sum(cell != "" for cell in cells) for number, cells in rows.items()}
        self.kinds = {number: [self._kind(cell) for cell in cells] for number, cells in self.rows.items()}
        body = [number for number in rows if self.filled[number] > 1] or list(rows)
        self.later = body[len(body) // 2 :]
        self.usually_filled = median_low(self.filled[number] for number in self.later)
        self.value_columns = {}  # the kind of each column that mostly holds values
        for column in range(width):
            kinds = Counter(self.kinds[number][column] for number in self.later)
            del kinds[Kind.EMPTY]
            words = kinds.pop(Kind.WORD, 0)
            if kinds and kinds.total() >= words:
                self.value_columns[column] = kinds.most_common(1)[0][0]

    def header(self) -> int | None:
        """The row that names the most columns of values, or None. It raises a Doubt if two rows could be the one."""
        if not self.value_columns:
            return next(number for number in self.rows if self.filled[number] >= self.usually_filled)
        scores = {}
        for number in self.rows:
            names = self._names(number)
            if not names and self.filled[number] >= self.usually_filled and self._starts_data(number):
                break
            is_before_a_gap = number + 1 not in self.rows  # as a title is, so it must be wider to pass
            least_width = self.usually_filled + 1 if is_before_a_gap else self.usually_filled
            is_wide = 2 * self.filled[number] >= least_width
            is_below_header = number - 1 in scores and self.are_units(number)
            if names and is_wide and not is_below_header:
                scores[number] = (names, self.filled[number])
        best = [number for number in scores if scores[number] == max(scores.values())]
        if not best:
            self._check_headless()
            return None
        preamble_end = max((number for number in range(best[-1]) if number not in self.rows), default=0)  # an empty row
        header = next(number for number in best if number > preamble_end)
        if header + 1 in best and len(self.value_columns) >= self.filled[header]:
            rivals = {f"row {number}": {"header": number} for number in best if number >= header}
            raise Doubt(f"Rows {header} and {header + 1} could each be the header.", "header", rivals)
        return header

    def are_units(self, number: int) -> bool:
        """Whether this row gives the columns' units, such as kg or (m/s)."""
        if number not in self.rows or self._has_values(number):
            return False
        cells = {column: str(cell) for column, cell in enumerate(self.rows[number]) if cell not in MISSING}
        if not cells:
            return set(self.rows[number]) <= {"-", ""}  # none of the columns has one
        units = {column for column, cell in cells.items() if UNIT.fullmatch(cell)}
        return bool(units & set(self.value_columns)) and set(cells) <= units | set(self.value_columns)

    def is_title(self, number: int) -> bool:
        """Whether this row has a single cell, of words, where most have several."""
        return self.filled[number] == 1 and self.usually_filled > 1 and Kind.WORD in self.kinds[number]

    @staticmethod
    def _kind(cell: Any) -> Kind:
        return Kind.EMPTY if isinstance(cell, str) and CENSORED.fullmatch(cell) else kind_of(cell)

    def _check_headless(self) -> None:
        """Asks about a first row such as "dose, 0, 5, 10": a label of its own, and then rising whole numbers."""
        number = next((number for number in self.rows if not self.is_title(number)), min(self.rows))
        label, *cells = self.rows[number]
        texts = [_as_name(cell) for cell in cells if cell != ""]
        first_cells = [row[0] for row in self.rows.values()]
        has_own_label = self.kinds[number][0] in (Kind.WORD, Kind.EMPTY) and first_cells.count(label) == 1
        are_whole = len(texts) > 1 and all(map(str.isdecimal, texts))
        if has_own_label and are_whole and all(int(a) < int(b) for a, b in pairwise(texts)):
            choices = {f"row {number} is the header": {"header": number}}
            choices["there is no header"] = {"header": False}
            raise Doubt(f"The numbers in row {number} could be data, or the columns' names.", "header", choices)

    def _has_values(self, number: int) -> bool:
        return any(self.kinds[number][column] == kind for column, kind in self.value_columns.items())

    def _starts_data(self, number: int) -> bool:
        """Whether this row has values, and is no preamble such as "Run, 7" above a row of names."""
        following = next((other for other in self.rows if other > number), None)
        names_follow = following and self.kinds[following].count(Kind.WORD) >= max(2, self.usually_filled)
        is_preamble = names_follow and Kind.WORD in self.kinds[number] and self.usually_filled == 2
        return self._has_values(number) and not is_preamble

    def _names(self, number: int) -> int:
        """How many of a row's cells could name a column of values. Years and dates can, over other numbers."""
        cells = self.rows[number]
        if str(cells[0]).endswith(":") and self.filled[number] <= 2:
            return 0
        kinds = {column: self.kinds[number][column] for column in self.value_columns}
        values = [column for column, kind in kinds.items() if kind not in (Kind.EMPTY, Kind.WORD)]
        words = list(kinds.values()).count(Kind.WORD)
        return words + len(values) if all(self._stands_out(number, column) for column in values) else words

    def _stands_out(self, number: int, column: int) -> bool:
        """Whether a cell is unlike those below it: of another kind, or a year above other numbers."""
        if self.kinds[number][column] != self.value_columns[column]:
            return True
        if not YEAR.fullmatch(str(self.rows[number][column])):
            return False
        below = [self.rows[other][column] for other in self.later if other > number]
        return bool(below) and 2 * sum(bool(YEAR.fullmatch(str(cell))) for cell in below) < len(below)
