"""From columns of text to numbers and dates."""

import re
import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

MISSING = frozenset({"", "-", "?", "NA", "N/A", "n/a", "na", "NaN", "nan", "NAN", "null", "NULL", "None", "#N/A"})
GROUPING = {".": "[,' \u00a0\u202f]", ",": "[.' \u00a0\u202f]"}  # by decimal mark
NUMBERS = {
    mark: re.compile(
        rf"[-+−]?(?:(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, group in GROUPING.items()
}
CLOCK = r"\d{1,3}:\d\d(?::\d\d(?:\.\d+)?)?"


class AmbiguousDates(ValueError):
    pass


def interpret(column: pd.Series, decimal: str, dayfirst: bool | None) -> pd.Series:
    """Numbers, dates or times where most cells are. A cell that is not keeps its text, so that it can be reported."""
    codes, texts = pd.factorize(column.astype(object).map(str, na_action="ignore"))
    texts = pd.Series(texts, dtype=object).str.strip()
    values = texts = texts.mask(texts.isin(MISSING))
    for parse in (lambda: _numbers(texts, decimal), lambda: _clock_times(texts), lambda: _dates(texts, dayfirst)):
        if 2 * (parsed := parse()).count() >= texts.count():
            values = parsed if parsed.count() == texts.count() else parsed.astype(object).where(parsed.notna(), texts)
            break
    return values.reindex(codes).set_axis(column.index)


def _numbers(texts: pd.Series, decimal: str) -> pd.Series:
    numbers = texts.where(texts.str.fullmatch(NUMBERS[decimal], na=False)).astype(object)
    plain = numbers.str.replace(GROUPING[decimal], "", regex=True).str.replace(",", ".").str.replace("−", "-")
    return plain.astype(float) if plain.isna().any() or plain.str.contains(r"[.eE]").any() else pd.to_numeric(plain)


def _clock_times(texts: pd.Series) -> pd.Series:
    times = texts.where(texts.str.fullmatch(CLOCK, na=False)).astype(object)
    return pd.to_timedelta(times.str.replace(r"^(\d+:\d+)$", r"\1:00", regex=True), errors="coerce")


def _dates(texts: pd.Series, dayfirst: bool | None) -> pd.Series:
    examples = texts.dropna().iloc[:: 1 + texts.count() // 4]
    with warnings.catch_warnings(action="ignore"):
        formats = {guess_datetime_format(text, order) for text in examples for order in (False, True)} - {None}
    formats = {
        "ISO8601" if each.startswith("%Y-") else each for each in formats if not re.match(r"%Y.?%d|%m\.%d", each)
    }
    if examples.str.match(r"\d\d?/\d\d?/\d\d(?!\d)").any():  # which pandas does not guess
        formats |= {f"{order}/%y{clock}" for order in ("%d/%m", "%m/%d") for clock in ("", " %H:%M", " %H:%M:%S")}
    if dayfirst is not None:
        formats = {each for each in formats if not re.match("%m.%d" if dayfirst else "%d.%m", each)}
    readings = [
        pd.to_datetime(texts, format=each, errors="coerce", utc=True).dt.tz_localize(None) for each in sorted(formats)
    ]
    best = max(readings, key=pd.Series.count, default=texts.where(texts.isna()))
    for other in readings:
        if other.count() == best.count() and (differ := (other != best) & best.notna()).any():
            raise AmbiguousDates(
                f"The date {texts[differ].iloc[0]!r} could have the day or the month first. "
                "Write dates as 2024-01-31, or pass dayfirst=True or False to read_table."
            )
    return best
