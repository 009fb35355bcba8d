"""Numbers as people write them: grouped, with either decimal mark, as money or as percentages."""

import math
import re
from collections.abc import Collection
from decimal import Decimal

from model.tables.doubts import Doubt

MARK_CHOICES = {"a decimal point": {"decimal": "."}, "a decimal comma": {"decimal": ","}}
GAPS = "'’ \u00a0\u202f"  # what stands between thousands, apart from the other mark
MONEY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|(?:USD|EUR|GBP|CHF|JPY|kr\.?|zł)(?=\s|$))"


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}{GAPS}]\d{{3}})+"
    digits = rf"(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d{{1,3}})?"
    return re.compile(
        rf"(?P<bracket>\()?[-+−]?(?:{MONEY}\s?[-−]?)?(?P<digits>{digits})\s?(?:(?P<percent>%)|{MONEY})?(?(bracket)\))"
    )


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}  # by decimal mark
PLAIN_DIGITS = {".": str.maketrans("", "", f",{GAPS}"), ",": str.maketrans(",", ".", f".{GAPS}")}


def is_number(text: str) -> bool:
    """Whether it reads as a number with either decimal mark."""
    return any(pattern.fullmatch(text) for pattern in NUMBER.values())


def as_number(text: str, mark: str) -> float:
    """The text's value with this decimal `mark`, or NaN if it is no number. Accountants' brackets make it negative."""
    match = NUMBER[mark].fullmatch(text)
    if not match:
        return math.nan
    digits = match["digits"].translate(PLAIN_DIGITS[mark])
    size = float(Decimal(digits) / 100) if match["percent"] else float(digits)
    is_negative = set(text[: match.start("digits")]) & set("(-−")
    return -size if is_negative else size


def proven_mark(texts: Collection[str]) -> str | None:
    """The decimal mark that one column's own cells show. One odd cell does not outvote the rest."""
    fitting = {mark: {text for text in texts if pattern.fullmatch(text)} for mark, pattern in NUMBER.items()}
    for mark, other in ((".", ","), (",", ".")):
        proof = fitting[mark] - fitting[other]
        against = {text for text in fitting[other] if other in text}
        shows_grouping = any(other in text for text in proof) and against <= fitting[mark]
        if len(proof) > len(against) or shows_grouping:
            return mark
    return None


def decimal_mark(texts: Collection[str], separator: str, elsewhere: str | None) -> str:
    """The mark for one column, given the file's separator and the mark that its other columns show."""
    marked = [text for text in texts if ("," in text or "." in text) and is_number(text)]
    if not marked:
        return "."
    if mark := proven_mark(marked):
        return mark
    with_comma = [text for text in marked if "," in text]
    if 0 < len(with_comma) < len(marked):
        raise Doubt(
            "Some numbers have a point and some a comma, which could mark decimals or thousands.",
            "decimal",
            MARK_CHOICES,
        )

    if with_comma:  # such as 1,234
        if elsewhere or separator == ";":
            return elsewhere or ","
        if set(marked[0]) & set("$£"):
            return "."
    else:  # such as 1.234, which is a thousand only in a file of decimal commas, beside numbers such as 987
        has_whole = any(text.isdigit() for text in texts)
        if separator == "," or elsewhere == ".":
            return "."
        if elsewhere == "," and has_whole:
            return ","
        if elsewhere is None and not (separator == ";" and has_whole):
            return "."
    doubtful = "," if with_comma else "."
    raise Doubt(f"In {marked[0]!r}, the {doubtful!r} could mark decimals or thousands.", "decimal", MARK_CHOICES)
