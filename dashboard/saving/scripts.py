"""Python that reproduces a lab's results. Users' text enters only through `repr`."""

from collections.abc import Iterable, Mapping
from textwrap import fill

import numpy as np


def script(imports: str, lines: Iterable[str]) -> bytes:
    """A whole script: a docstring, the imports and the lines."""
    body = "\n".join(lines)
    return f'"""Reproduces a result from Warpglass."""\n\n{imports}\n\n{body}\n'.encode()


def literal(numbers: list) -> str:
    """Nested lists of numbers, wrapped to the width of a page."""
    return fill(repr(numbers), 112, subsequent_indent="    ", break_on_hyphens=False)


def keywords(arguments: Mapping[str, object]) -> str:
    """The arguments as they are written in a call, such as `a0=4.0, r=2`."""
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in arguments.items()}
    return ", ".join(f"{name}={value!r}" for name, value in plain.items())
