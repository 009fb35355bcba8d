"""Python that reproduces a lab's results. Users' text enters only through `repr`."""

from collections.abc import Iterable
from textwrap import fill


def script(imports: str, lines: Iterable[str]) -> bytes:
    body = "\n".join(lines)
    return f'"""Reproduces a result from Warpglass."""\n\n{imports}\n\n{body}\n'.encode()


def literal(numbers: list) -> str:
    """Nested lists of numbers, wrapped to the width of a page."""
    return fill(repr(numbers), 112, subsequent_indent="    ", break_on_hyphens=False)
