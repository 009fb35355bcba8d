"""A table as it was understood, which remembers its rows' numbers in the file and what it left out."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd

from model.arrays import Bools, Floats
from model.files import Source, read_bytes
from model.tables import cells, extras
from model.tables.cells import Column, Pieces, Style
from model.tables.delimited import read_delimited
from model.tables.doubts import Doubt
from model.tables.gpx import is_gpx, read_gpx
from model.tables.layout import HEAD_ROWS, Sheet
from model.tables.names import ID_WORDS, distinct, plain, words
from model.tables.workbook import is_workbook, read_workbook

MOST_ROWS = 10_000_000
TABLE_OPTIONS = ("decimal", "dayfirst", "yearfirst", "sheet", "header", "separator", "totals", "labels", "progress")
type TableSource = Source | pd.DataFrame
type Name = str | int  # of a column, or its position counted from 0
IS_TOTAL = "it is a total or a summary"  # why such a row is left out


def read_table(
    source: Source, decimal: str | None = None, dayfirst: bool | None = None, **options: Any
) -> pd.DataFrame:
    """Read a CSV file, a workbook or a GPX file as people really save them, with titles, units, totals and notes.

    Whatever is not given is worked out from the file. It raises a `Doubt` if the file is ambiguous.

    Parameters
    ----------
    source : A path, the file's bytes, or an open file.
    decimal : The decimal mark, "." or ",".
    dayfirst : Whether the day leads in dates such as 01/02/2003.
    options : The others of `Table.read`.

    Returns
    -------
    The data alone. Its `attrs["left_out"]` says, by row number in the file, what is no data and why.
    """
    table = Table.read(source, decimal, dayfirst, **options)
    for doubt in table.doubts.values():
        raise doubt
    frame = table.frame.reset_index(drop=True)
    frame.attrs["left_out"] = table.left_out
    return frame


@dataclass(frozen=True, eq=False)
class Table:
    """A user's table, with how it was understood. `Table.read` makes one, and the readers of `irl` take it."""

    frame: pd.DataFrame  # indexed by row in the file, from 1; a DataFrame keeps its own index
    doubts: dict[str, Doubt] = field(default_factory=dict)  # by column: its cells stay text, and using it raises
    left_out: dict[int, str] = field(default_factory=dict)  # by row: why
    header: int | None = None  # its row
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    style: Style = field(default_factory=Style)
    _read_again: Callable[..., Table] | None = field(default=None, repr=False)
    _labels: dict[str, pd.Series] = field(default_factory=dict, init=False, repr=False)
    _values: dict[str, pd.Series] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def read(
        cls,
        source: TableSource | Self,
        decimal: str | None = None,
        dayfirst: bool | None = None,
        *,
        yearfirst: bool = False,
        sheet: Name | None = None,
        header: int | None = None,
        separator: str | None = None,
        totals: bool | None = None,
        labels: Sequence[Name] = (),
        progress: Callable[[float], object] | None = None,
    ) -> Table:
        """Read a table. Each option that is left out is worked out from the file.

        Unlike `read_table`, it raises no Doubt about one column until that column is used.

        Parameters
        ----------
        source : A path, the file's bytes, an open file or a DataFrame. A Table is returned as it is.
        decimal : The decimal mark, "." or ",".
        dayfirst, yearfirst : The order in dates such as 01-02-03.
        sheet : A workbook's sheet, by name or position.
        header : The header's row, counted from 1, or False for none.
        separator : The one character between cells.
        totals : Whether the last row is a total.
        labels : The columns that stay as they were written.
        progress : It is called with the share done, up to 1.
        """
        if isinstance(source, Table):
            if yearfirst or labels or {decimal, dayfirst, sheet, header, separator, totals} != {None}:
                raise TypeError("This table is already read. To change its options, read its file again.")
            return source
        if decimal not in (None, ".", ","):
            raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
        if separator is not None and len(separator) != 1:
            raise ValueError(f"separator must be one character, not {separator!r}.")
        style = Style(decimal, dayfirst, yearfirst, separator or "")
        if isinstance(source, pd.DataFrame):
            return cls(source.set_axis(distinct([str(name) for name in source]), axis=1), style=style)

        content = read_bytes(source)
        labels = [labels] if isinstance(labels, str | int) else labels
        report = progress or (lambda share: None)
        report(0)
        if is_workbook(content):
            raw = read_workbook(content, sheet, header, style)
        elif is_gpx(content):
            raw = read_gpx(content)
        else:
            _check_length(content.count(b"\n"), spare=HEAD_ROWS + extras.TAIL_ROWS)
            as_text = partial(_is_text, labels)
            raw = read_delimited(content, header, style, as_text, lambda share: report(0.6 * share))
        origin = os.path.abspath(source) if isinstance(source, str | os.PathLike) else content
        del content  # a large file's memory is needed for what follows
        frame, doubts, left_out = _understand(raw, labels, totals, lambda share: report(0.6 + 0.4 * share))
        again = partial(cls.read, origin, decimal, dayfirst, header=header, separator=separator, totals=totals)
        read_again = None if raw.name else again  # a workbook's cells are already as they were typed
        return cls(
            frame,
            doubts,
            left_out,
            header=raw.layout.header,
            sheets=raw.sheets,
            sheet=raw.name,
            style=raw.style,
            _read_again=read_again,
        )

    def find(self, names: Name | Iterable[Name] | None, required: bool = False) -> str | None:
        """The column with the first of these names that there is, in any letter case, or at this position.

        If there is none, it returns None or, if one is `required`, raises a ValueError.
        """
        wanted = [names] if isinstance(names, str | int | np.integer) else list(names or ())
        return _find(list(self.frame), wanted, required)

    def values(self, name: str) -> pd.Series:
        """A column in one type: numbers, dates, times, truth values or labels. A cell of any other is missing."""
        if name in self.doubts:
            raise self.doubts[name]
        column = self.frame[name]
        if column.dtype.kind in "iufbmM":
            return column
        if name not in self._values:
            pieces = [column.astype(object).where(column.notna(), "").to_numpy()]
            self._values[name] = _interpret(name, pieces, self.style).values.set_axis(column.index)
        return self._values[name]

    def kind(self, name: str) -> str:
        """NumPy's letter for the type of `values`: i, u or f for numbers, M dates, m times, b truths, and O labels.

        A column in doubt has the type that it will have once that is settled.
        """
        try:
            return self.values(name).dtype.kind
        except Doubt as doubt:
            return "M" if doubt.option == "dayfirst" else "f"

    def is_missing(self, name: str) -> Bools:
        """(rows,): whether each cell of a column is empty, or says NA or the like."""
        column = self.frame[name]
        is_marked = column.isin(cells.MISSING) if column.dtype.kind == "O" else False
        return (column.isna() | is_marked).to_numpy()

    def numbers(self, name: str) -> tuple[Floats, pd.Timestamp | None]:
        """A column as (rows,) floats, with NaN where a cell is no finite number, and its first date or None.

        Dates become days since that first one, and times become seconds.
        """
        column = self.values(name)
        if column.dtype.kind == "M":
            first = column.min()
            days = (column - first) / pd.Timedelta(days=1)
            return days.to_numpy(float), first
        if column.dtype.kind == "m":
            return column.dt.total_seconds().to_numpy(float), None
        values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan), None

    def labels(self, name: str) -> pd.Series:
        """A column as it was written, where reading it as numbers could have merged 1.1 with 1.10."""
        column = self.frame[name]
        has_fractions = pd.api.types.infer_dtype(column) in ("floating", "mixed")
        if has_fractions and self._read_again and name not in self._labels:
            self._labels[name] = self._read_again(labels=[name]).frame[name].reindex(column.index)
        return self._labels.get(name, column)

    def fault(self, name: str, position: int) -> str:
        """Why a cell is NaN in `numbers`, in words. `position` counts the frame's rows from 0."""
        cell = self.frame[name].iloc[position]
        return f"{name} is empty" if pd.isna(cell) else f"{name} is {str(cell)!r:.40}, which is no number"


def _understand(
    sheet: Sheet, labels: Sequence[Name], totals: bool | None, progress: Callable[[float], object]
) -> tuple[pd.DataFrame, dict[str, Doubt], dict[int, str]]:
    """The frame, the doubts about its columns, and the rows that are left out. It uses up the sheet's cells."""
    if not len(sheet.rows):
        raise ValueError("The table has a header but no rows.")
    rows = sheet.rows[: len(sheet.rows) - extras.count_notes(sheet)]
    left_out = sheet.layout.left_out | dict.fromkeys(sheet.rows[len(rows) :].tolist(), "it is a note")
    pending = _named_columns(sheet, len(rows))
    chosen = {_find(list(pending), [name], required=True) for name in labels}

    columns: dict[str, Column] = {}
    doubts = {}
    for name in list(pending):
        pieces = pending.pop(name)
        is_label = name in chosen or cells.are_codes(pieces, bool(sheet.name) or _sounds_like_labels(name))
        try:
            columns[name] = cells.as_labels(pieces) if is_label else _interpret(name, pieces, sheet.style)
        except Doubt as doubt:
            columns[name] = cells.as_labels(pieces)
            doubts[name] = doubt.with_traceback(None)
        progress(len(columns) / (len(columns) + len(pending)))

    reasons = dict.fromkeys(extras.find_totals(columns, rows, totals), IS_TOTAL)
    reasons |= dict.fromkeys(extras.repeated_headers(columns), "it repeats the header")
    left_out |= {int(rows[at]): reason for at, reason in reasons.items()}
    index = pd.Index(np.delete(rows, list(reasons)) if reasons else rows, copy=False)
    _check_length(len(index))
    merged = {}
    for name in list(columns):  # each is popped, which frees its memory before the next is merged
        merged[name] = columns.pop(name).without(list(reasons)).merged().set_axis(index)
    return pd.DataFrame(merged, copy=False), doubts, dict(sorted(left_out.items()))


def _named_columns(sheet: Sheet, count: int) -> dict[str, Pieces]:
    """The first `count` rows of each column that has a name or any cell."""
    given = sheet.layout.names
    names = distinct(given)
    columns = {}
    for position in range(len(sheet.columns)):
        pieces = _first(sheet.columns.pop(0), count)
        if position < len(given) and given[position]:
            columns[names[position]] = pieces
            continue
        is_filled = np.concatenate([cells.is_filled(piece) for piece in pieces])
        if is_filled.any() and position >= len(given):
            row = sheet.rows[is_filled.argmax()]
            raise ValueError(f"Row {row} has more cells than the {len(given)} that the other rows have.")
        if is_filled.any():
            columns[names[position]] = pieces
    return columns


def _first(pieces: Pieces, count: int) -> Pieces:
    starts = np.cumsum([0, *map(len, pieces)])
    return [piece[: count - start] for piece, start in zip(pieces, starts, strict=False) if start < count]


def _interpret(name: str, pieces: Pieces, style: Style) -> Column:
    try:
        return cells.interpret(pieces, style)
    except Doubt as doubt:
        named = Doubt(f"Column {name!r}: {doubt.cause}", doubt.option, doubt.choices)
    raise named


def _find(columns: list[str], wanted: list[Any], required: bool) -> str | None:
    for name in wanted:
        if name in columns:
            return name
        if isinstance(name, Integral):
            if -len(columns) <= int(name) < len(columns):
                return columns[int(name)]
            continue
        alike = [column for column in columns if plain(column) == plain(name)]
        if len(alike) > 1:
            raise ValueError(f"The columns {alike[0]!r} and {alike[1]!r} could both be {name!r}: rename one.")
        if alike:
            return alike[0]
    if required:
        raise ValueError(f"There is no column {' or '.join(map(repr, wanted))}. There are {columns!r:.300}.")
    return None


def _sounds_like_labels(name: str) -> bool:
    return bool((ID_WORDS | {"episode", "trial", "version"}) & set(words(name)[-1:]))


def _is_text(labels: Sequence[Name], name: str, sample: set[str]) -> bool:
    return bool(labels) or (_sounds_like_labels(name) and not all(map(str.isdecimal, sample)))


def _check_length(count: int, spare: int = 0) -> None:
    if count > MOST_ROWS + spare:
        raise ValueError(f"The table has {count:,} rows, and the limit is {MOST_ROWS:,}.")
