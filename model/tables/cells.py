"""From a column's cells to numbers, dates, times or truth values.

A column arrives in pieces, so that a long one never exists as Python strings all at once. A piece is an array of
numbers that are already parsed, of text, or of a workbook's typed cells. An empty cell is NaN or "".
"""

import datetime as dt
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from model.tables import dates, numbers
from model.tables.doubts import Doubt

Pieces = list[np.ndarray]
MISSING = frozenset(
    {"", "-", "--", "–", "—", ".", "..", "?", "NA", "N/A", "n/a", "na", "n.a.", "NaN", "nan", "NAN", "NaT", "<NA>"}
    | {"null", "NULL", "None", "#N/A"}
)
TRUTHS = {"true": True, "false": False}
CODE = re.compile(r"0\d+|\d{16,}")  # a float would lose its leading zeros or its last digits
LABEL = re.compile(r"\d+[eE]\d+|\+\d{7,}")  # a well on a plate, or a telephone number
SAMPLE_SIZE = 1000


class Kind(Enum):
    """What a cell holds, or seems to if it is text."""

    EMPTY = auto()
    WORD = auto()
    NUMBER = auto()
    DATE = auto()
    CLOCK = auto()
    TRUTH = auto()


class Style(NamedTuple):
    """How a file writes its values: what the caller said, and then what the file shows."""

    decimal: str | None = None  # the decimal mark, if the caller gave it
    dayfirst: bool | None = None
    yearfirst: bool = False
    separator: str = ""
    usual_mark: str | None = None  # the decimal mark, if the file's columns agree on one


class Column(NamedTuple):
    """An interpreted column. A *stray* is a cell of another type than the rest, such as a word among numbers."""

    values: pd.Series  # of one type, and missing where a cell is empty or a stray
    strays: pd.Series  # the cells of any other type, as they were written

    def without(self, positions: list[int]) -> Column:
        """Less the rows at these positions. The others keep their index."""
        if not positions:
            return self
        return Column(self.values.drop(positions), self.strays.drop(positions, errors="ignore"))

    def merged(self) -> pd.Series:
        """Values and strays together, in the narrowest type that holds them."""
        values = self.values
        if len(self.strays):
            is_whole = values.dtype.kind == "f" and _are_whole(values.dropna().to_numpy())
            if is_whole:
                values = values.astype("Int64")
            values = values.astype(object).where(values.notna(), np.nan)
            values[self.strays.index] = self.strays
        elif values.dtype.kind == "f" and _are_whole(values.to_numpy()):
            values = values.astype(np.int64)
        elif values.dtype.kind == "b" and not values.hasnans:
            values = values.astype(bool)
        elif values.dtype == object:
            values = values.infer_objects()
        return values


def kind_of(cell: Any) -> Kind:
    """Text goes by how it reads, and any other cell by its type."""
    if isinstance(cell, str):
        if cell in MISSING:
            return Kind.EMPTY
        if numbers.is_number(cell):
            return Kind.NUMBER
        if dates.DATE.fullmatch(cell):
            return Kind.DATE
        if dates.CLOCK.fullmatch(cell):
            return Kind.CLOCK
        return Kind.TRUTH if cell.lower() in TRUTHS else Kind.WORD
    if isinstance(cell, bool | np.bool_):
        return Kind.TRUTH
    if isinstance(cell, Real):
        return Kind.EMPTY if math.isnan(cell) else Kind.NUMBER
    if isinstance(cell, dt.time | dt.timedelta):
        return Kind.CLOCK
    return Kind.DATE if isinstance(cell, dt.date) else Kind.WORD


def tidy(cell: Any) -> Any:
    """The cell, without white space around it if it is text."""
    return cell.strip() if isinstance(cell, str) else cell


def is_filled(piece: np.ndarray) -> np.ndarray:
    """Whether each cell is not empty. One that says NA counts as filled."""
    return piece != "" if piece.dtype.kind in "OT" else ~np.isnan(piece)  # O is for objects, and T for text


def interpret(pieces: Pieces, style: Style) -> Column:
    """Of the kind that at least half of the distinct cells have, or else labels. Raises a Doubt if it is ambiguous."""
    sample = _sample(pieces)
    kinds = Counter(map(kind_of, sample))
    kind = max(kinds, key=lambda each: (kinds[each], each != Kind.WORD), default=Kind.NUMBER)
    texts = [cell for cell in sample if isinstance(cell, str)]
    has_parsed_numbers = any(piece.dtype.kind in "iuf" and not pd.isna(piece).all() for piece in pieces)
    if kind == Kind.NUMBER or has_parsed_numbers:
        marked = islice((text for text in _texts(pieces) if "," in text or "." in text), SAMPLE_SIZE)
        mark = style.decimal or numbers.decimal_mark([*texts, *marked], style.separator, style.usual_mark)
        are_percentages = 2 * sum("%" in text for text in texts) > len(texts)
        return _convert(pieces, partial(_as_numbers, mark=mark, are_percentages=are_percentages))
    if kind == Kind.DATE:
        column = _dates(pieces, dates.possible_orders(texts, style.dayfirst, style.yearfirst))
        has_short_years = len(texts) == len(sample) and not any(map(dates.FULL_YEAR.match, texts))
        return column._replace(values=dates.within_a_century(column.values)) if has_short_years else column
    if kind == Kind.CLOCK:
        return _convert(pieces, dates.as_clocks)
    if kind == Kind.TRUTH:
        return _convert(pieces, _as_truths)
    return as_labels(pieces)


def as_labels(pieces: Pieces) -> Column:
    """Each cell as it was written. Only an empty one is missing, since NA and None can be labels."""
    labels = []
    for piece in pieces:
        codes, cells = _distinct(piece)
        written = [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in cells]
        labels.append(pd.Series([np.nan if cell == "" else cell for cell in written], dtype=object).take(codes))
    return Column(pd.concat(labels, ignore_index=True), pd.Series(dtype=object))


def are_codes(pieces: Pieces, may_be_labels: bool) -> bool:
    """Whether the cells only look like numbers: 007, or, in what may be labels, 1E5, +4477, or 1.1 beside 1.10."""
    texts = [cell for cell in _sample(pieces) if isinstance(cell, str)]
    if all(text.isdecimal() for text in texts):
        return any(map(CODE.fullmatch, texts))
    if may_be_labels and any(map(LABEL.fullmatch, texts)):
        return True
    values = [numbers.as_number(text, ".") for text in texts]
    values = [value for value in values if not math.isnan(value)]
    return may_be_labels and len(set(values)) < len(values)


def _are_whole(values: np.ndarray) -> bool:
    if not (values == np.rint(values)).all():
        return False
    return bool(values.min(initial=0) > -(2**53) and values.max(initial=0) < 2**53)  # beyond, floats skip integers


def _distinct(piece: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """For each row, the index of its cell among the distinct cells, and then those cells."""
    codes, cells = pd.factorize(piece.astype(object))
    return codes, [*map(tidy, cells), ""]  # a missing cell has the code -1


def _texts(pieces: Pieces) -> Iterator[str]:
    for piece in pieces:
        if piece.dtype.kind in "OT":
            yield from (cell.strip() for cell in piece.tolist() if isinstance(cell, str))


def _sample(pieces: Pieces) -> list[Any]:
    """Distinct cells from all along the column, leaving out those that are missing or already parsed."""
    sample: list[Any] = []
    for piece in pieces:
        if piece.dtype.kind in "OT":
            filled = piece[piece != ""]
            step = 1 + len(filled) * len(pieces) // SAMPLE_SIZE
            sample += map(tidy, filled[::step].tolist())
    return [cell for cell in dict.fromkeys(sample) if cell not in MISSING]


def _convert(pieces: Pieces, parse: Callable[[list[Any]], pd.Series]) -> Column:
    values = []
    strays = [pd.Series(dtype=object)]
    start = 0
    for piece in pieces:
        if piece.dtype.kind in "iu" or (piece.dtype.kind == "f" and not np.isnan(piece).all()):
            values.append(pd.Series(piece, copy=False))
        else:
            codes, cells = _distinct(piece)
            parsed = parse(cells)
            written = pd.Series(cells, dtype=object)
            is_stray = (parsed.isna() & ~written.isin(MISSING)).to_numpy()
            positions = np.flatnonzero(is_stray[codes])
            values.append(parsed.take(codes))
            strays.append(written.take(codes[positions]).set_axis(start + positions))
        start += len(piece)
    return Column(pd.concat(values, ignore_index=True), pd.concat(strays))


def _as_numbers(cells: list[Any], mark: str, are_percentages: bool) -> pd.Series:
    """Among percentages, 6 could be 6% or 600%, so it is no number."""

    def as_number(cell: Any) -> float:
        if isinstance(cell, str):
            number = numbers.as_number(cell, mark)
            return math.nan if number and are_percentages and "%" not in cell else number
        return float(cell) if isinstance(cell, Real) else math.nan

    return pd.Series([as_number(cell) for cell in cells], dtype=float)


def _as_truths(cells: list[Any]) -> pd.Series:
    return pd.Series([TRUTHS.get(str(cell).lower()) for cell in cells], dtype="boolean")


def _dates(pieces: Pieces, orders: list[str]) -> Column:
    """In the order that reads the most cells."""
    readings = {order: _convert(pieces, partial(dates.as_dates, order=order)) for order in orders}
    fewest = min(len(reading.strays) for reading in readings.values())
    best = {order: reading for order, reading in readings.items() if len(reading.strays) == fewest}
    first, *rivals = best.values()
    for rival in rivals:
        differs = (rival.values != first.values) & first.values.notna()
        if differs.any():
            example = np.concatenate([piece.astype(object) for piece in pieces])[differs.argmax()]
            leading = " or the ".join(order.removesuffix(" first") for order in best)
            choices = {order: dates.ORDERS[order] for order in best}
            raise Doubt(f"The date {example.strip()!r} could have the {leading} first.", "dayfirst", choices)
    return first
