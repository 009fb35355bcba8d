"""An xlsx workbook as text."""

import csv
import io
import warnings
from zipfile import BadZipFile, ZipFile

from model.files import check_size

MOST_UNPACKED, MOST_CELLS = 200_000_000, 10_000_000


def first_sheet(content: bytes) -> str:
    """The first sheet that holds more than a column of notes, or else the first with anything, tab-separated."""
    from openpyxl import load_workbook

    try:
        check_size(
            sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist()),
            MOST_UNPACKED,
            "Unpacked, the workbook",
        )
        with warnings.catch_warnings(action="ignore"):  # about styles
            sheets, narrow = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets, ""
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs write them wrongly
            rows, cells = [], 0
            for row in sheet.iter_rows(values_only=True):
                rows.append(row)
                cells = max(cells // max(len(rows) - 1, 1), len(row), 1) * len(rows)
                if cells > MOST_CELLS:
                    raise ValueError(f"The sheet spans more than {MOST_CELLS:,} cells. Save it as CSV.")
            width, text = max(2, *map(len, rows), 2), io.StringIO()
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
                [*row, *[None] * (width - len(row))] for row in rows
            )
            if any(sum(cell is not None for cell in row) > 1 for row in rows):
                return text.getvalue()
            narrow = narrow if narrow.strip() else text.getvalue()
        return narrow
    except (BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise ValueError(f"This is no xlsx workbook, or it is cut short ({error}).") from None
