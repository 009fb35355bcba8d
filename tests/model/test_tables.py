import csv
import io
import json
import tracemalloc
import zipfile
from datetime import date, datetime, time

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from model import read_table
from model.tables import Doubt, Table, delimited, table, workbook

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


def xlsx(*sheets, hidden=()):
    book, content = Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"tab {number}")
        sheet.sheet_state = "hidden" if number in hidden else "visible"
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


def column(*cells, **options):
    text = "n;it\n" + "".join(f"{number};{cell}\n" for number, cell in enumerate(cells))
    return read_table(text.encode(), **options)["it"].tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["8%", "12.5%", "50 %"], [0.08, 0.125, 0.5]),
        (["$100", "$1,200.50", "-$90", "($3.50)"], [100, 1200.5, -90, -3.5]),
        (["102,31 €", "1.200,00 €", "EUR 5"], [102.31, 1200, 5]),
        (["1 200,5", "12'000"], [1200.5, 12000]),
        (["True", "FALSE"], [True, False]),
        (["007", "010", "123"], ["007", "010", "123"]),
        (["20240131093000001", "20240131093000002"], ["20240131093000001", "20240131093000002"]),
        (["FR", "NA", "None"], ["FR", "NA", "None"]),
        (["1.2.3", "1.2.4"], ["1.2.3", "1.2.4"]),
        (["1:00 PM", "12:10 am", "9:05:30"], pd.to_timedelta(["13:00:00", "00:10:00", "09:05:30"]).tolist()),
    ],
)
def test_cells(cells, expected):
    assert column(*cells) == expected


@pytest.mark.parametrize("clock", ["", " %H:%M", " %I:%M %p", "T%H:%M:%SZ", ", %I:%M:%S%p", " %H:%M:%S.%f UTC"])
@pytest.mark.parametrize(
    "day",
    ["%d.%m.%y", "%d-%b-%y", "%m/%d/%y", "%d/%m/%Y", "%Y/%m/%d", "%Y-%m-%d", "%B %d, %Y", "%a %d %b %Y", "%d-%m-%Y"],
)
def test_dates_in_any_form(day, clock):
    stamps = pd.to_datetime(["2024-03-01 00:10", "2024-03-13 13:00", "2024-11-30 12:30"])
    assert column(*stamps.strftime(day + clock)) == (stamps if clock else stamps.normalize()).tolist()


def test_zones_become_utc():
    assert column("13/01/2024 10:00 +01:00", "2024-01-13T04:00:00-05:00") == [datetime(2024, 1, 13, 9)] * 2


@pytest.mark.parametrize(
    ("content", "answers"),
    [
        ("a,b\n01/02/2024,1", [datetime(2024, 2, 1), datetime(2024, 1, 2)]),
        ("a,b\n24-03-13,1", [datetime(2013, 3, 24), datetime(2024, 3, 13)]),
        ("a\tb\n1,234\t1", [1234, 1.234]),
        ("a;b\n1.234;1,2\n2.125;2,3", [1.234, 1234]),
        ("a\tb\n1.234\t1\n2.125\t2\n3,5\t3", [1.234, 1234]),
        ("dose,0,5\nA,1.5,2.5\nB,1,2", ["A", "dose"]),
        ("Author,me\na,b\n1,2\n3,4", ["a", 1]),
    ],
)
def test_a_doubt_is_a_question_whose_every_choice_settles_it(content, answers):
    with pytest.raises(Doubt, match=r"Pass \w+=") as raised:
        read_table(content.encode())
    doubt = raised.value
    assert "=" not in doubt.cause
    choices = json.loads(json.dumps(doubt.choices)).values()
    assert [read_table(content.encode(), **options).iloc[0, 0] for options in choices] == answers


@pytest.mark.parametrize(
    ("text", "names", "count"),
    [
        ("site,species,count\nA,fox,\nB,owl,NA\nC,elk,3\nD,fox,4", "site species count", 4),
        ("site,species,count\nA,fox,none\nB,owl,lots\nC,elk,3\nD,fox,4\nE,owl,5", "site species count", 5),
        ("site,count\nA,\nB,pending\nC,3\nD,4", "site count", 4),
        ("a,b,n\n" + "x,y,\n" * 400 + "x,y,1", "a b n", 401),
        ("name,town\nAda,Bath\nBo,Oslo", "name town", 2),
        ("country,2020,2021\nFR,1,2\nDE,3,4", "country 2020 2021", 2),
        ("2020,2021\n1.5,2\n3,4", "2020 2021", 2),
        ("who,2024-01-01,2024-02-01\nA,1,2\nB,3,4", "who 2024-01-01 2024-02-01", 2),
        ("Year,2024,\nsite,a,b\nA,1,2\nB,3,4", "site a b", 2),
        ("Author:,me\nx,y\n1,2\n3,4", "x y", 2),
        ("sep=;\nx;y\n1;2\n3;4", "x y", 2),
        ("x,y\n-,-\n1,2\n3,4", "x y", 2),
        ("x,y\nNA,NA\n1,2\n3,4", "x y", 3),
        ("film,n,m\nUp,1,9\nAlien,2,7\nAvengers: Endgame,3,1", "film n m", 3),
        ("day,n\nMon,1\nTue,2\nWed,3\nThu,", "day n", 4),
        ("who,n\na,1\nb,2\nc,3", "who n", 3),
        ("sex,n\nF,1\nTotal,7\nF,5\nTotal,9", "sex n", 4),
    ],
)
def test_no_row_of_data_is_lost(text, names, count):
    frame = read_table(text.encode())
    assert (list(frame), len(frame)) == (names.split(), count)


@pytest.mark.parametrize(
    "ending",
    [
        "Summe,60,320",
        "Yhteensä,60,320",
        ",60,320",
        "Total,,320",
        "TOTAL:,61,321",
        "Total,60,320\nMean,20,106.7",
        "Total,60,320\nSource: the shop,,",
        "\nCounted by the shop",
        "* provisional, rounded, unchecked, and late, too",
        "Source: the shop, 2024",
        "day,heat,sales",
    ],
)
@pytest.mark.parametrize("days", [("Mon", "Tue", "Wed"), ("2024-01-01", "2024-01-02", "2024-01-03")])
def test_rows_that_are_no_data_are_left_out_and_listed(days, ending):
    text = "Sales\nday,heat,sales\n{},20,100\n{},22,130\n{},18,90\n".format(*days) + ending
    frame = read_table(text.encode())
    assert frame["sales"].tolist() == [100, 130, 90] and frame["heat"].dtype == np.int64
    assert frame["day"].astype(str).tolist() == list(days)
    filled = [number for number, line in enumerate(text.split("\n"), 1) if line]
    assert list(frame.attrs["left_out"]) == [1, *filled[5:]]


def test_subtotals_and_a_total_in_doubt():
    read = Table.read(b"who,n\na,1\nb,2\nSubtotal,3\nc,4\nd,5\nSubtotal,9\nGrand total,12")
    assert list(read.left_out) == [4, 7, 8]
    maybe = b"who,n\na,1\nb,2\nc,4\nd,7"
    with pytest.raises(Doubt, match=r"Row 5 \(d\)"):
        read_table(maybe)
    assert [len(read_table(maybe, totals=answer)) for answer in (True, False)] == [3, 4]


def test_a_workbooks_cells_keep_their_types():
    rows = [
        ["mass", "mixed", "part", "day", "at", "wet"],
        [1.234, 1.234, "1.1", date(2024, 2, 1), time(9, 30), True],
        [2.125, 2.125, "1.10", date(2024, 3, 2), time(10), False],
        [12.875, "3,5", "1.2", date(2024, 4, 3), time(23), True],
    ]
    frame = read_table(xlsx(rows))
    assert frame.iloc[1].tolist() == [2.125, 2.125, "1.10", datetime(2024, 3, 2), pd.Timedelta(hours=10), False]
    assert frame["mixed"].tolist() == [1.234, 2.125, 3.5]


def test_sheets_and_headers_can_be_chosen():
    book = xlsx([[], ["x", "y"], [1, 2], [3, 4]], [["a", "b"], *([n, n] for n in range(9))], [], hidden=[1])
    read = Table.read(book)
    assert (read.sheets, read.sheet, read.header) == (("tab 0", "tab 1", "tab 2"), "tab 0", 2)
    assert list(read.frame.index) == [3, 4] and read.find(1) == "y"
    assert list(read_table(book, sheet="tab 1")) == list(read_table(book, sheet=1)) == ["a", "b"]
    assert list(read_table(book, header=3)) == ["1", "2"] and len(read_table(book, header=False)) == 3
    for options, message in (({"sheet": "tab 9"}, "no sheet"), ({"header": 0}, "count from 1")):
        with pytest.raises(ValueError, match=message):
            read_table(book, **options)


def test_labels_can_be_had_as_written():
    content = b"part,id,n\n1.1,1.1,1\n1.10,1.10,2"
    read = Table.read(content)
    assert read.frame["id"].tolist() == read.labels("part").tolist() == ["1.1", "1.10"]
    assert read_table(content, labels=[0])["part"].tolist() == ["1.1", "1.10"]


def test_blocks_make_no_difference(monkeypatch):
    days = pd.date_range("2024-01-01", periods=1000, freq="20min").strftime("%d/%m/%Y %H:%M")  # settled near the end
    rows = [f"{day};{n if n < 900 else f'{n},5'};{'oops' if n == 700 else n}" for n, day in enumerate(days)]
    content = "\n".join(["day;a;b", *rows[:500], "", *rows[500:], "Source: us"]).encode()
    whole = Table.read(content)
    monkeypatch.setattr(delimited, "BLOCK_CELLS", 200)
    shares = []
    pd.testing.assert_frame_equal(Table.read(content, progress=shares.append).frame, whole.frame)
    assert whole.frame.loc[1002].tolist() == [datetime(2024, 1, 14, 21), 999.5, 999]
    assert shares == sorted(shares) and shares[-1] == 1 and len(shares) > 20
    with pytest.raises(ValueError, match="Row 603 has more cells"):
        read_table(content.replace(b";600;600", b";600;600;1;2;3"))


def test_memory_stays_under_four_times_the_file(monkeypatch, tmp_path):
    monkeypatch.setattr(delimited, "BLOCK_CELLS", 10_000)
    times = np.datetime64("2024-01-01T00:00:00") + np.arange(60_000)
    x, y = np.random.default_rng(0).uniform(10, 60, (2, len(times))).round(8)
    pd.DataFrame({"who": "fox", "when": times, "x": x, "y": y}).to_csv(path := tmp_path / "big.csv", index=False)
    read_table(b"a,b\n2024-01-01,2")  # imports what it needs
    tracemalloc.start()
    read_table(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * path.stat().st_size


def test_the_limit_counts_only_rows_of_data(monkeypatch):
    monkeypatch.setattr(table, "MOST_ROWS", 10)
    assert len(read_table(b"Title\n\nx,y\n" + b"1,2\n" * 10 + b"\n")) == 10


def test_one_cell_that_says_its_columns_name_does_not_cost_the_row():
    assert read_table(b"day,rain\n1,2\n2,rain\n3,4\n4,0\n")["day"].tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("years", [[1972, 1976, 1980], [1998, 2000, 2024], [1931, 1955, 1979, 2003]])
def test_short_years_keep_their_order(years):
    rows = "".join(f"15/03/{year % 100:02},1\n" for year in years)
    assert read_table(f"day,y\n{rows}".encode())["day"].dt.year.tolist() == years


def test_ids_that_look_like_numbers_and_a_number_among_percentages_keep_their_text():
    table = read_table(b"id,share\n1E5,5%\n2E3,6\n+447700900123,7%\n4,0\n5,9%\n")
    assert table.to_dict("list") == {
        "id": ["1E5", "2E3", "+447700900123", "4", "5"],
        "share": [0.05, "6", 0.07, 0, 0.09],
    }
