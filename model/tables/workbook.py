"""Workbooks, which calamine reads. Their cells keep their types."""

import fnmatch
import io
import re
import zlib
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
lazy from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from model.files import check_size
from model.tables.cells import Style, tidy
from model.tables.layout import HEAD_ROWS, Sheet, find_layout

ZIP = b"PK\x03\x04"  # how xlsx and ods files begin
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
MOST_UNPACKED = 200_000_000
MOST_CELLS = 10_000_000
WIDEST = 16_384  # columns in xlsx
LAST_CELL = re.compile(rb'<dimension ref="\w+:(?P<column>[A-Z]+)(?P<row>\d+)"')


def is_workbook(content: bytes) -> bool:
    """Whether it begins as an xlsx, ods or xls file does."""
    return content.startswith((ZIP, OLD_EXCEL))


def read_workbook(content: bytes, sheet: str | int | None, header: int | None, style: Style) -> Sheet:
    """The sheet of that name or position, or else the fullest that is not hidden."""
    try:
        if content.startswith(ZIP):
            _check_archive(ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets]
        visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        wanted = (visible or names) if sheet is None else [_named(sheet, names)]
        loaded = ((name, _cells(book.get_sheet_by_name(name, load_merged_cells=False))) for name in wanted)
        name, cells = max(loaded, key=lambda pair: np.count_nonzero(pair[1] != ""))
    except (BadZipFile, CalamineError, zlib.error) as error:
        raise ValueError(f"This is no workbook, or it is cut short, too large or has a password ({error}).") from None

    numbers = 1 + np.flatnonzero((cells != "").any(axis=1))
    head = {int(number): [tidy(cell) for cell in cells[number - 1]] for number in numbers[:HEAD_ROWS]}
    layout = find_layout(head, header)
    layout = layout._replace(names=layout.names or [""] * layout.width)
    numbers = numbers[numbers >= layout.first_row]
    columns = [[column] for column in cells[numbers - 1].T]  # each in one piece
    return Sheet(layout, numbers, columns, style, sheets=tuple(names), name=name)


def _check_archive(archive: ZipFile) -> None:
    """Before calamine sets memory aside for every cell that a sheet spans, even the empty ones."""
    check_size(sum(part.file_size for part in archive.infolist()), MOST_UNPACKED, "Unpacked, the workbook")
    for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        with archive.open(name) as sheet:
            corner = LAST_CELL.search(sheet.read(4000))
        if corner:
            letters = reversed(corner["column"])
            columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters))
            if columns < WIDEST:  # some programs claim the whole width, whatever they hold
                _check_span(int(corner["row"]), columns)


def _check_span(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise ValueError(f"A sheet spans more than {MOST_CELLS:,} cells. Save it as CSV.")


def _named(sheet: str | int, names: list[str]) -> str:
    if sheet in names:
        return str(sheet)
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    raise ValueError(f"There is no sheet {sheet!r}. There are {', '.join(map(repr, names))}.")


def _cells(sheet: Any) -> np.ndarray:
    """(rows, columns), from row 1 and from the first column that is in use."""
    if sheet.end is None:
        return np.empty((0, 0), object)
    last_row, last_column = sheet.end
    _check_span(last_row + 1, last_column + 1)
    return np.array(sheet.to_python(skip_empty_area=False), dtype=object)[:, sheet.start[1] :]
