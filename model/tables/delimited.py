"""CSV and its kin. pandas parses the rows, a block at a time."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest

import numpy as np
import pandas as pd

from model.files import open_text
from model.tables.cells import MISSING, Kind, Pieces, Style, is_filled, kind_of
from model.tables.doubts import Doubt
from model.tables.layout import HEAD_ROWS, Layout, Rows, Sheet, find_layout, usual_width
from model.tables.numbers import decimal_mark, proven_mark

SEPARATORS = "\t;,| "  # the first that fits is taken
BLOCK_CELLS = 1_000_000
PLAIN = {mark: re.compile(rf"[-+]?(?!0\d|\d{{16}})\d*[{mark}]?\d+(?:[eE][-+]?\d+)?") for mark in ".,"}


def read_delimited(
    content: bytes,
    header: int | None,
    style: Style,
    as_text: Callable[[str, set[str]], bool],
    progress: Callable[[float], object],
) -> Sheet:
    """The cells below the header. `progress` is called with the share of the file that is read.

    `as_text` says, from a column's name and first cells, whether its cells must be kept as they were written.
    """
    stream = open_text(content)
    lines = [line.removeprefix("# ") for line in islice(stream, 10 * HEAD_ROWS)]  # as NumPy marks a header
    separator = style.separator or max(SEPARATORS, key=lambda each: _fitness(lines, each))
    rows, first_lines = _rows(lines, separator)
    layout = find_layout(rows, header)
    lines_above = first_lines.get(layout.first_row, len(lines))
    is_quoted = any(line.startswith('"') for line in lines[lines_above : lines_above + 1])
    layout = _aligned(layout, rows, may_split_numbers=separator == "," and not is_quoted)

    data = [cells for number, cells in rows.items() if number >= layout.first_row]
    samples = [set(cells) - MISSING for cells in zip_longest(*data, fillvalue="")]
    marks = set(map(proven_mark, samples)) - {None}
    style = style._replace(separator=separator, usual_mark=marks.pop() if len(marks) == 1 else None)
    mark = _likeliest_mark(style)
    plain = {
        position
        for position, (name, sample) in enumerate(zip(layout.names, samples, strict=False))
        if _is_plain(sample, mark, style) and not as_text(name, sample)
    }

    # Spare columns catch cells beyond the header's, such as those of a footnote with commas in it.
    last_lines = content[-2000:].splitlines()
    longest_last_line = max((line.count(separator.encode()) + 1 for line in last_lines), default=0)
    width = 1 + max(len(layout.names), len(samples), longest_last_line)
    stream.seek(0)
    for _ in range(lines_above):
        stream.readline()
    columns: list[Pieces] = [[] for _ in range(width)]
    numbers = [np.empty(0, int)]
    for block in _blocks(stream, layout.first_row, width, separator, mark, plain):
        pieces = [_packed(block[position]) for position in range(width)]
        kept = np.flatnonzero(np.any([is_filled(piece) for piece in pieces], axis=0))
        if len(kept):
            numbers.append(layout.first_row + block.index.to_numpy()[kept])
            nothing = np.broadcast_to(np.nan, len(kept))  # which takes no memory
            for column, piece in zip(columns, pieces, strict=True):
                column.append(piece[kept] if is_filled(piece).any() else nothing)
        progress(stream.buffer.tell() / len(content))
    return Sheet(layout, np.concatenate(numbers), columns, style)


def _likeliest_mark(style: Style) -> str:
    """The decimal mark for pandas to read with. Columns that it would misread are kept as text."""
    if style.separator == ",":
        return "."
    by_separator = "," if style.separator == ";" else "."
    return style.decimal or style.usual_mark or by_separator


def _blocks(
    stream: io.TextIOWrapper, first_row: int, width: int, separator: str, mark: str, plain: set[int]
) -> Iterator[pd.DataFrame]:
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.ParserWarning):
            yield from pd.read_csv(
                stream,
                sep=separator,
                decimal=mark,
                names=range(width),
                index_col=False,
                dtype={position: object for position in range(width) if position not in plain},
                # In the first column only an empty cell is missing, so that a row of NAs is not taken for an empty one.
                na_values={
                    position: list(MISSING) if position in plain and position else [""] for position in range(width)
                },
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                chunksize=BLOCK_CELLS // min(width, 500),  # each block of each column has an overhead
            )
    except pd.errors.ParserError as error:
        if long_row := re.search(r"fields in line (\d+)", str(error)):
            raise ValueError(f"Row {first_row + int(long_row[1]) - 1} has more cells than the other rows.") from None
        if open_quote := re.search(r"inside string starting at row (\d+)", str(error)):
            raise ValueError(f"In row {first_row + int(open_quote[1])}, a quote is not closed.") from None
        raise ValueError(f"The table could not be read: {str(error).strip()}") from None


def _packed(cells: pd.Series) -> np.ndarray:
    """NumPy holds text in a third of the memory that Python does."""
    if cells.dtype.kind in "iuf":
        return cells.to_numpy()
    if cells.isna().all():
        return np.full(len(cells), np.nan)
    return cells.to_numpy(object, na_value="").astype(np.dtypes.StringDType())


def _is_plain(sample: set[str], mark: str, style: Style) -> bool:
    """Whether pandas, which is far quicker, would read these numbers as we do."""
    if not sample or not all(map(PLAIN[mark].fullmatch, sample)):
        return False
    try:
        own_mark = style.decimal or decimal_mark(sample, style.separator, style.usual_mark)
    except Doubt:
        return False
    return own_mark == mark or not (style.decimal or any(mark in text for text in sample))


def _rows(lines: list[str], separator: str) -> tuple[Rows, dict[int, int]]:
    """The first rows, and how many lines come before each: a quoted cell can hold line breaks."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = {}
    first_lines = {1: 0}
    try:
        for number, cells in enumerate(islice(reader, HEAD_ROWS), 1):
            if any(cells := [cell.strip() for cell in cells]):
                rows[number] = cells
            first_lines[number + 1] = reader.line_num
    except csv.Error as error:
        raise ValueError(f"This does not look like a table: {error}.") from None
    return rows, first_lines


def _fitness(lines: list[str], separator: str) -> float:
    """From 0 to 2: how well it splits the rows alike. A space counts only between values, since text has spaces."""
    rows, _ = _rows(lines, separator)
    if not rows or (width := usual_width(rows)) == 1:
        return 0
    alike = [cells for cells in rows.values() if len(cells) == width]
    share = len(alike) / len(rows)
    if separator == " ":
        has_values = any(kind_of(cell) not in (Kind.WORD, Kind.EMPTY) for cell in alike[-1])
        is_one_value = kind_of(" ".join(alike[-1])) in (Kind.DATE, Kind.CLOCK)
        is_one_name = len(rows[min(rows)]) == 1 and width == 2
        return 0.5 if share > 0.6 and has_values and not is_one_value and not is_one_name else 0
    if share > 0.6:
        return 2
    if len(alike) > 1 or len(rows) < 4:
        return 1 + share
    return 0.25


def _aligned(layout: Layout, rows: Rows, may_split_numbers: bool) -> Layout:
    """With a name, if only an empty one, for each column of data."""
    names = layout.names
    data = [cells for number, cells in rows.items() if number >= layout.first_row and len(cells) == layout.width]
    if 0 < len(names) < layout.width and any(any(cells[len(names) :]) for cells in data):
        row_names = [cells[0] for cells in data]
        if may_split_numbers and any(cell.isdigit() for cell in data[0]):
            raise ValueError(
                f"The header has {len(names)} columns and the rows have {layout.width}. If those are decimal commas, "
                "use points, or separate the columns with semicolons."
            )
        if len(names) == layout.width - 1 and len(set(row_names)) == len(data):  # R leaves its row names untitled
            names = ["", *names]
    padding = [""] * (layout.width - len(names))
    return layout._replace(names=[*names, *padding])
