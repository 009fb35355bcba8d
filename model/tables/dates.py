"""Dates and times of day. pandas reads ISO 8601, and dateutil every other way of writing a day."""

import datetime as dt
import re
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from dateutil import parser

ORDERS = {"day first": {"dayfirst": True}, "month first": {"dayfirst": False}, "year first": {"yearfirst": True}}
CLOCK = re.compile(
    r"(?P<hours>\d{1,3})(?=:|\s?[ap])(?::(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?)?"
    r"\s?(?:(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE,
)
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DAY_OF_MONTH = r"\d\d?(?:st|nd|rd|th|\.)?"
YEAR = r"(?:\d{4}|\d\d)"
DAYS = (
    rf"\d\d?(?P<gap>[-/.]) ?\d\d?(?P=gap) ?{YEAR}",  # the only form whose order can be in doubt
    rf"\d{{4}}[-/. ](?:\d\d?|{MONTH})[-/. ]\d\d?",
    rf"(?:{DAY_OF_MONTH}[-/ ]?{MONTH}|{MONTH}[-/ ]{DAY_OF_MONTH}(?!\d)),?[-/ ]?{YEAR}",
    rf"{MONTH}[-/ ]\d{{4}}|\d{{4}}-(?:0[1-9]|1[0-2])",
)
DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{'|'.join(DAYS)})"
    rf"(?:(?:T|,?\s+)(?P<clock>{CLOCK.pattern})\s?(?:Z|UTC|GMT)?(?P<zone>[-+]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE,
)
FULL_YEAR = re.compile(r"[^:]*\d{4}")  # before any time of day
YEARS_AHEAD = 10  # a short year further ahead than this is of the last century


def possible_orders(texts: list[str], dayfirst: bool | None, yearfirst: bool) -> list[str]:
    """The keys of ORDERS that are worth trying on a column."""
    if yearfirst:
        return ["year first"]
    if dayfirst is not None:
        return ["day first" if dayfirst else "month first"]
    gaps = {match["gap"] for match in map(DATE.fullmatch, texts) if match}
    if "-" in gaps:
        return list(ORDERS)
    return ["day first", "month first"] if "/" in gaps else ["day first"]  # with points, the day always leads


def as_clocks(cells: list[Any]) -> pd.Series:
    """Times since midnight, with NaT for any other cell."""
    return pd.Series([_clock(cell) for cell in cells], dtype="timedelta64[us]")


def as_dates(cells: list[Any], order: str) -> pd.Series:
    """Dates in this `order`, a key of ORDERS, with NaT for any other cell. A time with a zone becomes UTC."""
    iso_like = [cell if isinstance(cell, str) and cell[4:5] == "-" else None for cell in cells]
    texts = pd.Series(iso_like, dtype=object)
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None).dt.as_unit("us")
    others = dates.index[dates.isna()]
    dates[others] = pd.Series([_date(cells[at], order) for at in others], others, dtype="datetime64[us]")
    return dates


def within_a_century(dates: pd.Series) -> pd.Series:
    """Dates whose years had two digits, in the shortest run of years that holds them all and is not far ahead."""
    short_years = np.unique(dates.dt.year.dropna().astype(int) % 100)
    if not len(short_years):
        return dates
    gaps = np.diff(short_years, append=short_years[0] + 100)
    limit = dt.date.today().year + YEARS_AHEAD
    last_year = limit - (limit - short_years[gaps.argmax()]) % 100
    centuries = (last_year - dates.dt.year) // 100
    for count in centuries.dropna().unique():
        dates = dates.mask(centuries == count, dates + pd.DateOffset(years=100 * int(count)))
    return dates


def _clock(cell: Any) -> dt.timedelta | None:
    if isinstance(cell, dt.timedelta):
        return cell
    match = CLOCK.fullmatch(str(cell))
    return _since_midnight(match) if match else None


def _since_midnight(clock: re.Match[str]) -> dt.timedelta:
    hours = int(clock["hours"])
    if clock["half"]:
        hours = hours % 12 + (12 if clock["half"] in "pP" else 0)
    seconds = float((clock["seconds"] or "0").replace(",", "."))
    return dt.timedelta(seconds=3600 * hours + 60 * int(clock["minutes"] or 0) + seconds)


def _date(cell: Any, order: str) -> dt.datetime | None:
    if isinstance(cell, dt.date):
        stamp = pd.Timestamp(cell)
        return stamp.tz_convert(None) if stamp.tz else stamp
    match = DATE.fullmatch(str(cell))
    if match is None:
        return None
    day = _day(match["day"], order if match["gap"] else None)
    if day is None:
        return None
    if match["clock"]:
        day += _since_midnight(match)
    if match["zone"]:
        sign = match["zone"][0]
        digits = match["zone"][1:].replace(":", "")
        offset = dt.timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0))
        day += offset if sign == "-" else -offset
    return day


@lru_cache(maxsize=4096)
def _day(text: str, order: str | None) -> dt.datetime | None:
    try:
        day = parser.parse(text, default=dt.datetime(2000, 1, 1), **ORDERS.get(order or "", {}))
    except ValueError, OverflowError:
        return None
    if order is None:
        return day
    # dateutil tries another order when the one asked for fails, which would mix orders in one column.
    leading = {"day first": day.day, "month first": day.month, "year first": day.year % 100}[order]
    first, _, last = re.findall(r"\d+", text)
    return day if int(first) == leading and (order != "year first" or int(last) == day.day) else None
