"""Rows below the header that are no data: notes, totals, and the header over again."""

import re
from typing import Any

import numpy as np
import pandas as pd

from model.tables.cells import Column, Kind, Pieces, kind_of, tidy
from model.tables.doubts import Doubt
from model.tables.layout import Sheet

TAIL_ROWS = 60  # the last rows, which are searched for notes
BLOCK_ROWS = 100_000  # searched at once, to bound the memory
MOST_TOTALS = 200
TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|summa|suma|somme|gesamt)\b.*", re.IGNORECASE)
SUMMARY = re.compile(r"(?:mean|average|avg|median|min|max|minimum|maximum|sd|std|stdev|count)[.:]?", re.IGNORECASE)
NOTE = re.compile(r"[*#†©(`]|---|.*:(?:\s|$)")


def count_notes(sheet: Sheet) -> int:
    """How many of the last rows are footnotes: words alone, set apart or unlike the cells above them."""
    count = min(TAIL_ROWS, len(sheet.rows))
    rows = list(zip(*(_last(pieces, count) for pieces in sheet.columns), strict=True))
    numbers = sheet.rows[-count:]
    has_values = [any(kind_of(cell) not in (Kind.WORD, Kind.EMPTY) for cell in row[1:]) for row in rows]
    if not any(has_values):
        return 0
    data = [row for row, is_data in zip(rows, has_values, strict=True) if is_data]
    is_worded = 2 * sum(kind_of(row[0]) == Kind.WORD for row in data) > len(data)
    most_words = max(len(str(row[0]).split()) for row in data)

    def is_note(at: int) -> bool:
        text = str(rows[at][0])
        if kind_of(rows[at][0]) != Kind.WORD:
            return False
        if has_values[at]:  # such as "Source: the shop, 2024", split at its comma
            is_short = _filled(rows[at]) < _filled(rows[0])
            return bool(NOTE.match(text)) and not TOTAL.fullmatch(text) and (is_short or not is_worded)
        if NOTE.match(text) or TOTAL.fullmatch(str(rows[at - 1][0])):
            return True
        is_long = len(text.split()) > most_words + 1
        if _filled(rows[at]) > 1:
            return is_long and not is_worded
        return is_long or not is_worded or numbers[at] > numbers[at - 1] + 1

    notes = 0
    for at in range(count - 1, 0, -1):
        if is_note(at):
            notes = count - at
        elif has_values[at] or kind_of(rows[at][0]) != Kind.WORD:
            break
    return notes


def repeated_headers(columns: dict[str, Column]) -> list[int]:
    """The positions of rows that repeat the header, as where files were joined."""
    repeats = [
        set(column.strays.index[column.strays == name]) for name, column in columns.items() if len(column.strays)
    ]
    typed = [column.values for column in columns.values() if column.values.dtype != object]
    candidates = sorted(set.intersection(*repeats)) if repeats else []
    return [at for at in candidates if all(pd.isna(values.iloc[at]) for values in typed)]


def find_totals(columns: dict[str, Column], rows: np.ndarray, totals: bool | None) -> list[int]:
    """The positions of rows that sum up others. `totals` says whether the last row does, or is None to find out."""
    numeric = [column.values.to_numpy() for column in columns.values() if column.values.dtype.kind in "iuf"]
    last = len(rows) - 1
    if totals is False or not numeric or last < 1:
        return []
    labels = _labels(columns)
    called_total = _called_total(labels)

    found = []
    if len(called_total) <= MOST_TOTALS:
        bounds = [-1, *called_total, len(rows)]
        for before, at, after in zip(bounds, bounds[1:], bounds[2:], strict=False):
            if _sums(numeric, at, slice(before + 1, at)) or _sums(numeric, at, slice(at + 1, after)):
                found.append(at)

    ending = []  # such as Total, Mean and SD
    for at in range(last, 0, -1):
        label = str(labels.get(at, ""))
        is_named = SUMMARY.fullmatch(label) or (TOTAL.fullmatch(label) and len(label.split()) <= 3)
        if not is_named or (at not in found and (labels == label).sum() > 1):
            break
        ending.append(at)
    if len(ending) > last - 1:  # a table of such figures
        ending = [at for at in ending if at in called_total]
    if totals or (not ending and _is_unnamed_total(columns, numeric, labels, rows)):
        ending.append(last)
    return sorted({*found, *ending})


def _last(pieces: Pieces, count: int) -> list[Any]:
    return [tidy(cell) for piece in pieces[-count:] for cell in piece[-count:].tolist()][-count:]


def _filled(row: tuple[Any, ...]) -> int:
    return sum(kind_of(cell) != Kind.EMPTY for cell in row)


def _labels(columns: dict[str, Column]) -> pd.Series:
    """By position, the words that begin a row: in the first column of labels, or as strays before it."""
    labels = pd.Series(dtype=object)
    for column in columns.values():
        words = column.values if column.values.dtype == object else column.strays
        labels = pd.concat([labels, words.drop(labels.index, errors="ignore")]) if len(labels) else words
        if column.values.dtype == object:
            break
    return labels


def _called_total(labels: pd.Series) -> list[int]:
    positions: list[int] = []
    for start in range(0, len(labels), BLOCK_ROWS):
        block = labels.iloc[start : start + BLOCK_ROWS]
        totals = [label for label in block.unique() if isinstance(label, str) and TOTAL.fullmatch(label)]
        if totals:
            positions += block.index[block.isin(totals)].tolist()
    return sorted(positions)


def _sums(numeric: list[np.ndarray], at: int, others: slice, fewest: int = 2) -> int:
    """In how many columns a row is the sum of the others, to within rounding."""
    count = 0
    for values in numeric:
        terms = values[others]
        is_telling = values[at] and np.count_nonzero(np.nan_to_num(terms)) >= fewest
        if is_telling and np.isclose(np.nansum(terms), values[at], rtol=1e-3, atol=0):
            count += 1
    return count


def _is_unnamed_total(
    columns: dict[str, Column], numeric: list[np.ndarray], labels: pd.Series, rows: np.ndarray
) -> bool:
    """Whether the last row adds up too well for chance, whatever it is called."""
    last = len(rows) - 1
    first = next(iter(columns.values()))
    is_odd = last in first.strays.index or (first.values.isna().iloc[last] and first.values.count() == last)
    has_own_label = last in labels.index and (labels == labels[last]).sum() <= 1
    if is_odd:
        return _sums(numeric, last, slice(last)) > 0
    matches = _sums(numeric, last, slice(last), fewest=3) if has_own_label else 0
    if matches == 1:
        cause = f"Row {rows[last]} ({labels[last]}) has the sum of the rows above it, so it may be a total."
        raise Doubt(cause, "totals", {"it is a total": {"totals": True}, "it is data": {"totals": False}})
    return matches > 1
