"""A table that remembers its rows' numbers in the file, so that messages can name them."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from model.arrays import Floats
from model.files import Source, as_text, read_bytes
from model.tables.cells import MISSING, AmbiguousDates, interpret
from model.tables.layout import decimal_mark, find_layout
from model.tables.workbook import fullest_sheet

MOST_ROWS = 10_000_000
TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)  # begins a last row that is no data
TableSource: TypeAlias = Source | pd.DataFrame


def read_table(source: Source, decimal: str | None = None, dayfirst: bool | None = None) -> pd.DataFrame:
    """A CSV, TSV or xlsx file, from a path, its bytes or an open file. The options settle what it leaves ambiguous."""
    table = Table.read(source, decimal, dayfirst)
    for name, doubt in table.doubts.items():
        raise ValueError(f"Column {name!r}: {doubt}")
    return table.frame.reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    doubts: dict[str, str] = field(default_factory=dict)  # about columns, which matter only if those are used

    @classmethod
    def read(cls, source: "TableSource | Self", decimal: str | None = None, dayfirst: bool | None = None) -> Self:
        if isinstance(source, Table):
            return cls(source.frame, source.doubts)
        if isinstance(source, pd.DataFrame):
            return cls(source.rename(columns=str))
        if decimal not in (None, ".", ","):
            raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
        content = read_bytes(source)
        if content.startswith(b"\xd0\xcf\x11\xe0"):
            raise ValueError("This is an old xls workbook, or one with a password. Save it as xlsx or CSV.")
        is_workbook = content.startswith(b"PK\x03\x04")
        text = fullest_sheet(content) if is_workbook else as_text(content).replace("\r\n", "\n").replace("\r", "\n")
        frame, mark = _parse(text, decimal)
        doubts = {}
        for name in frame.select_dtypes(exclude=["number", "bool"]):
            try:
                frame[name] = interpret(frame[name], mark, dayfirst)
            except AmbiguousDates as error:
                doubts[name] = str(error)
        return cls(frame, doubts)

    def find(self, names: str | Iterable[str] | None, required: bool = False) -> str | None:
        """The column with the first of these names that there is, in any letter case."""
        wanted = [names] if isinstance(names, str) else list(names or ())
        for name in wanted:
            alike = [column for column in self.frame if _plain(column) == _plain(name)]
            if name in alike or len(alike) == 1:
                return name if name in alike else alike[0]
            if alike:
                raise ValueError(f"The columns {alike[0]!r} and {alike[1]!r} could both be {name!r}: rename one.")
        if required:
            raise ValueError(
                f"There is no column {' or '.join(map(repr, wanted))}. There are {list(self.frame)!r:.300}."
            )
        return None

    def numbers(self, name: str) -> tuple[Floats, pd.Timestamp | None]:
        """NaN where a cell is no finite number. Dates become days since the first, which is also returned."""
        if name in self.doubts:
            raise ValueError(f"Column {name!r}: {self.doubts[name]}")
        column = self.frame[name]
        if column.dtype == object and (is_date := column.map(lambda cell: isinstance(cell, pd.Timestamp))).any():
            column = pd.to_datetime(column.where(is_date))
        if column.dtype.kind == "M":
            return ((column - column.min()) / pd.Timedelta(days=1)).to_numpy(float), column.min()
        if column.dtype.kind == "m":
            return column.dt.total_seconds().to_numpy(float), None
        values = pd.to_numeric(
            column.mask(column.map(lambda cell: isinstance(cell, str))) if column.dtype == object else column,
            errors="coerce",
        )
        values = values.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan), None

    def fault(self, name: str, position: int) -> str:
        """Why a cell is NaN in `numbers`."""
        cell = self.frame[name].iloc[position]
        return f"{name} is empty" if pd.isna(cell) else f"{name} is {str(cell)!r:.40}, which is no number"


def _parse(text: str, decimal: str | None) -> tuple[pd.DataFrame, str]:
    if (count := text.count("\n")) > MOST_ROWS:
        raise ValueError(f"The table has {count:,} rows, and the limit is {MOST_ROWS:,}.")
    layout, lines = find_layout(text), io.StringIO(text)
    mark, width = decimal or decimal_mark(layout), len(layout.names)
    list(islice(lines, layout.first_line))
    # A spare column catches cells beyond the header's, and an empty row stops pandas taking them for an index.
    heading = f"{layout.separator.join(map(str, range(width + 1)))}\n{layout.separator * width}\n"
    try:
        frame = pd.read_csv(
            io.StringIO(heading + lines.read()),
            sep=layout.separator, decimal="." if mark == layout.separator else mark, skipinitialspace=True,
            skip_blank_lines=False, na_values=list(MISSING), keep_default_na=False, low_memory=False,
        )  # fmt: skip
    except pd.errors.ParserError as error:
        raise ValueError(
            f"A row has more cells than the header, or a quote is not closed ({error}).".replace("\n", "")
        ) from None
    frame = frame.set_axis(frame.index + layout.first_row).dropna(how="all")
    if (extra := frame.pop(str(width)).dropna()).size:
        raise ValueError(f"Row {extra.index[0]} has more cells than the {width} that the other rows have.")
    if len(frame) > 1 and TOTAL.fullmatch(str(frame.iloc[-1].dropna().iloc[0])):
        frame = frame.iloc[:-1]
    names = _distinct(layout.names)
    unused = [
        name
        for name, given, column in zip(names, layout.names, frame, strict=True)
        if not given and frame[column].isna().all()
    ]
    frame = frame.set_axis(names, axis=1).drop(columns=unused)
    if frame.empty:
        raise ValueError("The table has a header but no rows.")
    whole = [
        name for name in frame.select_dtypes(float) if _is_whole(frame[name].to_numpy())
    ]  # empty rows made them floats
    return frame.astype(dict.fromkeys(whole, np.int64)), mark


def _is_whole(values: Floats) -> bool:
    return bool((abs(values) < 2**53).all() and (values == values.round()).all())


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        taken[f"{name or 'column'} {number}" if not name or name in taken else name] = None
    return list(taken)


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.split("(")[0].split("[")[0].casefold())) or name
