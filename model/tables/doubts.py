"""Questions that a file leaves open, as data that a page can turn into a menu."""

from collections.abc import Mapping
from typing import Any

MOST_SHOWN = 8  # choices in one message


class Doubt(ValueError):
    """A ValueError for a file that can be read in several ways. A keyword option of the reader says which.

    Parameters
    ----------
    cause : A sentence for anyone. Only `str(doubt)` adds how to answer in Python.
    option : The name of what is asked about.
    choices : From each answer, in words, to the keyword options that give it, all JSON-able.
    """

    def __init__(self, cause: str, option: str, choices: Mapping[str, Mapping[str, Any]]) -> None:
        super().__init__(cause, option, choices)
        self.cause = cause
        self.option = option
        self.choices = {answer: dict(options) for answer, options in choices.items()}

    def __str__(self) -> str:
        remedies = []
        for answer, options in list(self.choices.items())[:MOST_SHOWN]:
            keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
            remedies.append(keywords if answer in options.values() else f"{keywords} ({answer})")
        if len(self.choices) > MOST_SHOWN:
            remedies.append("the like")
        return f"{self.cause} Pass {' or '.join(remedies)}." if remedies else self.cause
