"""What columns are called."""

import re

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
ID_WORDS = frozenset({"id", "identifier", "no", "nr", "num", "number", "name", "code", "label", "index", "idx"})


def words(name: str) -> list[str]:
    """In lower case and without the unit: "posX (m)" and "pos_x" both give pos and x."""
    without_unit = re.split(r"[(\[]", name)[0]
    return [word.casefold() for word in WORD.findall(without_unit)]


def plain(name: str) -> str:
    """The same for any letter case, punctuation and unit."""
    return "".join(words(name)) or name


def distinct(names: list[str]) -> list[str]:
    """An empty or repeated name gets its column's number, counted from 1."""
    taken: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        unique = name or f"column {number}"
        while unique in taken:
            unique = f"{unique} {number}"
        taken[unique] = None
    return list(taken)
