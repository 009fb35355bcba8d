"""The forms that a lesson's tables must have, so that a mistake is answered with the form that was wanted."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from dashboard.irl.drawing import TERRAINS


class Form(NamedTuple):
    """What each entry of a list must be like, with words and an example for the error message."""

    fits_entry: Callable[[Any], bool]
    wanted: str
    example: str


def _are_numbers(entry: Any, lengths: Collection[int], kinds: tuple[type, ...] = (int,)) -> bool:
    return isinstance(entry, list) and len(entry) in lengths and all(type(each) in kinds for each in entry)


def _is_route(entry: Any) -> bool:
    return isinstance(entry, list) and len(entry) > 1 and all(_are_numbers(cell, [2]) for cell in entry)


BLOCKS = Form(
    lambda entry: _are_numbers(entry, [2, 4]),
    "a list of blocks, each [row, column] or [top, left, bottom, right]",
    "[[6, 6, 9, 9]]",
)
CONTENT = {
    **dict.fromkeys(("walls", *TERRAINS), BLOCKS),
    "paths": Form(_is_route, "a list of paths, each a list of two or more [row, column]", "[[[8, 1], [5, 5]]]"),
    "rewards": Form(
        lambda entry: _are_numbers(entry, [3], (int, float)), "a list of [row, column, amount]", "[[3, 9, 6]]"
    ),
    "added": Form(
        lambda entry: _are_numbers(entry, [2, 3], (int, float)), "a list of points, each [x, y]", "[[0.5, 2.0]]"
    ),
}


def checked_table(given: Any, needed: Collection[str], optional: Collection[str]) -> dict[str, Any]:
    """A TOML table with its keys in lower case, or a ValueError if a key or a value is not as it should be."""
    if not isinstance(given, Mapping):
        raise ValueError(f"It must be a table, not {given!r:.60}.")
    table = {name.lower(): value for name, value in given.items()}
    if unknown := set(table) - {*needed, *optional}:
        raise ValueError(f"{min(unknown)!r:.40} is not one of {', '.join([*needed, *optional])}.")
    if missing := [name for name in needed if name not in table]:
        raise ValueError(f"It lacks {missing[0]!r}.")
    for name, value in table.items():
        if name in ("title", "text", "do", "notice") and not isinstance(value, str):
            raise ValueError(f"{name} must be text in quotes.")
        form = CONTENT.get(name)
        if form and not (isinstance(value, list) and all(map(form.fits_entry, value))):
            raise ValueError(f"{name} must be {form.wanted}, as in {name} = {form.example}. It is {value!r:.60}.")
    return table


def checked_strings(given: Any, name: str) -> list[str]:
    """A list of strings, or a ValueError. One string by itself counts as a list of one."""
    strings = given if isinstance(given, list) else [given]
    if not all(isinstance(each, str) for each in strings):
        raise ValueError(f"{name} must be a list of texts in quotes. It is {given!r:.60}.")
    return strings
