"""Reads a lesson's file, and checks all of it before any is shown."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

from dashboard.lab import Lab
from dashboard.labs import LABS
from dashboard.lessons import markup, presets
from dashboard.lessons.forms import checked_strings, checked_table
from dashboard.state import Scene
from dashboard.ui.hiding import hiding
from model import files

KINDS = [kind for kind, entry in LABS.items() if entry.in_lessons]
MOST_BYTES = 500_000
MOST_STEPS = 50


@dataclass(frozen=True)
class Step:
    """One page of a lesson, with the scene that its lab opens on."""

    title: str
    html: str
    scene: Scene
    answer: Scene | None  # the scene after the thing to do has been done
    hide: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Lesson:
    """A lesson that has been read and checked. `lab` is a key of `LABS`."""

    title: str
    lab: str
    steps: tuple[Step, ...]
    text: str  # of its file
    is_shelved: bool = False  # whether the server offers it, and not a file or a link


class LessonError(ValueError):
    """A fault whose message already names the part of the file that it is in."""


def read_lesson(source: files.Source, proofread: bool = True) -> Lesson:
    """Read a lesson's TOML file, or raise a ValueError that says which part is at fault.

    To `proofread` is also to refuse what could be shown but cannot be meant, such as terrain off the board. That helps
    a lesson's author. A student's saved scene opens without it.
    """
    return _parse(files.as_text(files.read_bytes(source, MOST_BYTES)), proofread)


@lru_cache(maxsize=32)
def _parse(text: str, proofread: bool) -> Lesson:
    with _blaming("The lesson"):
        lesson = checked_table(tomllib.loads(text), ("title", "lab", "step"), ("scene", "hide"))
        kind = str(lesson["lab"]).lower()
        if kind not in KINDS:
            raise ValueError(f"lab must be one of {', '.join(KINDS)}, not {kind!r:.40}.")
        if not isinstance(lesson["step"], list) or not 0 < len(lesson["step"]) <= MOST_STEPS:
            raise ValueError(f"It needs 1 to {MOST_STEPS} steps, each under [[step]].")
        _hidden(lesson)  # only to check the names
    steps = []
    for number, step in enumerate(lesson["step"], 1):
        with _blaming(f"Step {number}"):
            steps.append(_step(step, number, lesson, LABS[kind].load(), proofread))
    return Lesson(lesson["title"], kind, tuple(steps), text)


def _step(given: Any, number: int, lesson: Mapping[str, Any], lab: type[Lab], proofread: bool) -> Step:
    step = checked_table(given, ("title", "do", "notice"), ("text", "equations", "scene", "answer", "hide"))
    html = _html(step, lab, proofread)
    layers = {"The lesson's scene": lesson.get("scene", {}), f"Step {number}'s scene": step.get("scene", {})}
    scene = _scene(lab, layers, proofread)
    answer = None
    if "answer" in step:
        answer = _scene(lab, layers | {f"Step {number}'s answer": step["answer"]}, proofread)
    hide = _hidden(step if "hide" in step else lesson)
    return Step(step["title"], html, scene, answer, hide)


def _html(step: Mapping[str, Any], lab: type[Lab], proofread: bool) -> str:
    lines = checked_strings(step.get("equations", []), "equations")
    equations = "".join(markup.equation(line, lab.readings, proofread) for line in lines)
    header = f"<header><h2>{escape(step['title'])}</h2>{markup.prose(step.get('text', ''))}</header>"
    sections = "".join(
        f'<section class="{part}"><h3>{part.capitalize()}</h3>{markup.prose(step[part])}</section>'
        for part in ("do", "notice")
    )
    return f"<article>{header}{sections}<figure>{equations}</figure></article>"


def _scene(lab: type[Lab], layers: dict[str, Any], proofread: bool) -> Scene:
    """Each layer changes those before it. A fault is laid at the first layer that already has it."""

    def fault_of(count: int) -> str:
        try:
            presets.scene_of(lab, list(layers.values())[:count], proofread)
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            return str(error)
        return ""

    try:
        return presets.scene_of(lab, list(layers.values()), proofread)
    except (ValueError, TypeError, AttributeError, KeyError) as error:
        culprit = next(name for count, name in enumerate(layers, 1) if fault_of(count) == str(error))
        with _blaming(culprit):
            raise


def _hidden(table: Mapping[str, Any]) -> tuple[str, ...]:
    names = tuple(name.lower() for name in checked_strings(table.get("hide", []), "hide"))
    hiding(names)  # refuses unknown ones
    return names


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except LessonError:
        raise
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
        raise LessonError(f"{place} cannot be used: {error!s:.400}") from None
