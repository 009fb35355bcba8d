"""An xlsx workbook as text."""

import csv
import io
import warnings
from typing import Any
from zipfile import BadZipFile, ZipFile

from model.files import check_size

MOST_UNPACKED, MOST_CELLS = 200_000_000, 10_000_000


def fullest_sheet(content: bytes) -> str:
    """Tab-separated."""
    from openpyxl import load_workbook

    try:
        unpacked = sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist())
        check_size(unpacked, MOST_UNPACKED, "Unpacked, the workbook")
        with warnings.catch_warnings(action="ignore"):  # about styles
            sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
            rows = max(map(_rows, sheets), key=lambda rows: sum(len(row) - row.count(None) for row in rows))
    except (BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise ValueError(f"This is no xlsx workbook, or it is cut short ({error}).") from None
    width, text = max([2, *map(len, rows)]), io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [*row, *[None] * (width - len(row))] for row in rows
    )
    return text.getvalue()


def _rows(sheet: Any) -> list[tuple]:
    sheet.reset_dimensions()  # some programs write them wrongly
    rows, width = [], 1
    for row in sheet.iter_rows(values_only=True):
        rows.append(row)
        if (width := max(width, len(row))) * len(rows) > MOST_CELLS:
            raise ValueError(f"A sheet spans more than {MOST_CELLS:,} cells. Save it as CSV.")
    return rows
