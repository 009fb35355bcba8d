import csv
import io
import zipfile
from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from model import read_table
from model.tables import Table, table, workbook

CLEAN = pd.DataFrame(
    {
        "Day": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-03-15"]),
        "Größe": [1.5, -0.25, 1234.125],
        "n": [1, 20, 300],
        "note": ["a; b", "c, d", "e"],
    }
)


def assert_clean(frame):
    pd.testing.assert_frame_equal(frame.astype(CLEAN.dtypes), CLEAN)
    assert [kind.kind for kind in frame.dtypes[:3]] == ["M", "f", "i"]


@pytest.mark.parametrize("seed", range(60))
def test_any_way_of_saving_gives_the_same_table(seed):
    def pick(*options):
        return options[rng.integers(len(options))]

    rng, text = np.random.default_rng(seed), io.StringIO()
    separator, mark, pad, dates = pick(*",;\t"), pick(*".,"), pick("", " "), pick("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y")
    rows = [
        [f"{day:{dates}}", f"{size}".replace(".", mark) + pad, f"{pad}{n}", note] for day, size, n, note in CLEAN.values
    ]
    title = pick([], [["Results, 2024"]], [["Results", "", "", ""], []], [[], ["Run", "7"], ["", "", "", ""]])
    rows = [
        *title,
        [name + pad for name in CLEAN],
        rows[0],
        *pick([], [[]], [[""] * 4]),
        *rows[1:],
        *pick([], [[], []]),
    ]
    quoting, tail = pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL), pick([], [""])
    csv.writer(text, delimiter=separator, lineterminator=pick("\n", "\r\n", "\r"), quoting=quoting).writerows(
        row + tail * bool(row) for row in rows
    )
    assert_clean(read_table(text.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))))


def xlsx(*sheets):
    book, content = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def test_a_workbook_with_notes_a_title_and_a_margin(tmp_path):
    rows = [[None, *row] for row in ([], ["Results"], list(CLEAN), *CLEAN.values.tolist())]
    (path := tmp_path / "book.xlsx").write_bytes(xlsx([["Author", "me"], ["Version", 2]], rows))
    assert_clean(read_table(path))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2\n3,4", {"column 1": [1, 3], "column 2": [2, 4]}),
        ("y\n1.5\n2.5", {"y": [1.5, 2.5]}),
        ("a  b\n1  2\n3 4", {"a": [1, 3], "b": [2, 4]}),
        ("a,a\n(s),(m)\n1,2", {"a": [1], "a 2": [2]}),
        ("a,b\n-,kg\n1,2\n3,4\nTotal,6", {"a": [1, 3], "b": [2, 4]}),
        ("# x y\n1 2\n3 4", {"x": [1, 3], "y": [2, 4]}),
        ('"x" "y"\n"1" 5 6\n"2" 7 8', {"column 1": [1, 2], "x": [5, 7], "y": [6, 8]}),
        ("x,y\n<LOD,n.d.\n1,2\n2,3\n3,4", {"x": ["<LOD", 1, 2, 3], "y": ["n.d.", 2, 3, 4]}),
        ("t,y\n23:50,1", {"t": [pd.Timedelta(minutes=1430)], "y": [1]}),
        ("a;b\n1.234,5;1,250\n2;3", {"a": [1234.5, 2], "b": [1.25, 3]}),
        ('a,b\n"1,234.5",−2\n3,4', {"a": [1234.5, 3], "b": [-2, 4]}),
        ("a,b\noops,1\n2,2\n3,3", {"a": ["oops", 2, 3], "b": [1, 2, 3]}),
        ("a,b\n13/01/24,1\n01/02/24,2", {"a": [datetime(2024, 1, 13), datetime(2024, 2, 1)], "b": [1, 2]}),
    ],
)
def test_particular_tables(text, expected):
    assert read_table(text.encode()).to_dict("list") == expected


def test_rows_keep_their_numbers_in_the_file():
    read = Table.read(b"Title\n\nX (m),y\n1,2\n\n3,oops\n4,\n5,6\n7,8")
    assert (list(read.frame.index), read.find("x")) == ([4, 6, 7, 8, 9], "X (m)")
    assert [read.fault("y", at) for at in (1, 2)] == ["y is 'oops', which is no number", "y is empty"]


def test_an_option_settles_what_is_ambiguous():
    assert read_table(b"a\tb\n1,234\t01/02/2024", ",", dayfirst=True).values.tolist() == [[1.234, datetime(2024, 2, 1)]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no rows"),
        (b"a,b\n", "header but no rows"),
        (b"a\tb\n1,234\t2", "decimals or thousands"),
        (b"x;y\n1;1.234\n2;987", "decimals or thousands"),
        (b"x,y\n1,5,2,5\n2,5,3,5", "decimal commas"),
        (b"a,b\n01/02/2024,1", "day or the month first"),
        (b"y\n1,5\n2,5", "decimal commas"),
        (b"a,b\n1,2\n3,4\n5,6,7\n8,9", "Row 4 has more cells"),
        (b'a,b\n1,2\n3,4\n"5,6', "quote is not closed"),
        (bytes(range(256)), "not a text file"),
        (xlsx([["a", "b"]])[:900], "cut short"),
        (b"\xd0\xcf\x11\xe0", "has a password"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_cannot_be_read_is_refused_by_cause(content, message):
    with pytest.raises(ValueError, match=message):
        read_table(content)


def test_limits(monkeypatch):
    swollen = io.BytesIO()
    with zipfile.ZipFile(swollen, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet", bytes(3_000_000))
    monkeypatch.setattr(workbook, "MOST_UNPACKED", 2_000_000)
    monkeypatch.setattr(workbook, "MOST_CELLS", 1000)
    monkeypatch.setattr(table, "MOST_ROWS", 10)
    for content, message in (
        (swollen.getvalue(), "Unpacked"),
        (xlsx([[1] * 600, [1]]), "1,000 cells"),
        (b"1\n" * 11, "limit is 10"),
    ):
        with pytest.raises(ValueError, match=message):
            read_table(content)
