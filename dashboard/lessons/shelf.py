"""The lessons on offer: ours, and a lecturer's in the folder that WARPGLASS_LESSONS names."""

import logging
import os
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from dashboard.lessons.reader import Lesson, read_lesson


def _paths_in(folder: str | Path) -> dict[str, Path]:
    """A folder's lessons, by the name that links use: the file's name without the number that orders it."""
    paths = [path for path in Path(folder).iterdir() if path.suffix.lower() == ".toml" and path.name[0] != "."]
    return {re.sub(r"^\d+[-_ ]", "", path.stem).lower(): path for path in sorted(paths, key=_natural_order)}


def _natural_order(path: Path) -> str:
    """A sort key under which 10 comes after 7."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.name.lower())


BUILT_IN = {
    name: replace(read_lesson(path), is_shelved=True) for name, path in _paths_in(Path(__file__).parent).items()
}


def read_shelf() -> tuple[dict[str, Lesson], list[str]]:
    """The lessons by name, and what is wrong with the files that were left out.

    The folder is read at every visit, so that a reload shows a lecturer's edits.
    """
    lessons = dict(BUILT_IN)
    problems = []
    folder = os.environ.get("WARPGLASS_LESSONS")
    if folder and not os.path.isdir(folder):
        problems.append("WARPGLASS_LESSONS names no folder.")
    elif folder:
        for name, path in _paths_in(folder).items():
            try:
                lessons[name] = replace(read_lesson(path), is_shelved=True)
            except (ValueError, OSError) as error:
                problems.append(f"{path.name} was left out. {getattr(error, 'strerror', error)}")
    for problem in problems:
        _tell_the_lecturer(problem)
    return lessons, problems


@lru_cache(maxsize=1000)  # once, however many students arrive
def _tell_the_lecturer(problem: str) -> None:
    logging.getLogger("warpglass").warning(problem)
