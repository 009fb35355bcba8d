"""Reads a lesson's file, and checks all of it before any is shown."""

import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Any

from dashboard.lab import Lab
from dashboard.labs import LABS
from dashboard.lessons import markup
from dashboard.lessons.presets import scene_of
from dashboard.saving import links
from dashboard.saving.scenes import Saved
from dashboard.state import Scene
from dashboard.ui.hiding import hiding
from model import files

KINDS = [kind for kind, entry in LABS.items() if entry.in_lessons]
MOST_BYTES, MOST_STEPS = 500_000, 50


@dataclass(frozen=True)
class Step:
    title: str
    html: str
    scene: Scene
    answer: Scene | None  # the scene after the thing to do has been done
    hide: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    lab: str
    steps: tuple[Step, ...]
    text: str  # of its file
    is_shelved: bool = False  # whether the server offers it, and not a file or a link


def read_lesson(source: files.Source) -> Lesson:
    return _parse(files.as_text(files.read_bytes(source, MOST_BYTES)))


@lru_cache(maxsize=32)
def _parse(text: str) -> Lesson:
    with _blaming("The lesson"):
        lesson = _table(tomllib.loads(text), ("title", "lab", "step"), ("scene", "hide"))
        if (lab := str(lesson["lab"]).lower()) not in KINDS:
            raise ValueError(f"lab must be one of {', '.join(KINDS)}, not {lab!r:.40}.")
        if not isinstance(lesson["step"], list) or not 0 < len(lesson["step"]) <= MOST_STEPS:
            raise ValueError(f"It needs 1 to {MOST_STEPS} steps, each under [[step]].")
    steps = []
    for number, step in enumerate(lesson["step"], 1):
        with _blaming(f"Step {number}"):
            steps.append(_step(step, lesson, LABS[lab].load()))
    return Lesson(str(lesson["title"]), lab, tuple(steps), text)


def _step(given: Any, lesson: Mapping[str, Any], lab: type[Lab]) -> Step:
    step = _table(given, ("title", "do", "notice"), ("text", "equations", "scene", "answer", "hide"))
    hide = tuple(name.lower() for name in _strings(step.get("hide", lesson.get("hide", []))))
    hiding(hide)
    equations = "".join(markup.equation(line, lab.readings) for line in _strings(step.get("equations", [])))
    html = f"<header><h2>{escape(step['title'])}</h2>{markup.prose(step.get('text', ''))}</header>" + "".join(
        f'<section class="{part}"><h3>{part.capitalize()}</h3>{markup.prose(step[part])}</section>'
        for part in ("do", "notice")
    )
    layers = lesson.get("scene", {}), step.get("scene", {})
    answer = _scene(lab, *layers, step["answer"]) if "answer" in step else None
    return Step(
        step["title"], f"<article>{html}<figure>{equations}</figure></article>", _scene(lab, *layers), answer, hide
    )


def _scene(lab: type[Lab], *layers: Any) -> Scene:
    """Each layer is a table of changes, or a link from Save or share, which replaces all before it."""
    linked, preset = None, dict[str, Any]()
    for layer in layers:
        if isinstance(layer, str):
            linked, preset = _linked(lab, layer), {}
        else:
            preset |= {name.lower(): value for name, value in layer.items()}
    return scene_of(lab, preset, linked)


def _linked(lab: type[Lab], link: str) -> Saved:
    with links.decoded(link) as saved:
        scenes = {scene["lab"]: scene for scene in saved["scenes"]}
    if lab.codec.kind not in scenes:
        raise ValueError(f"The link has no scene for the {lab.codec.kind} lab.")
    return scenes[lab.codec.kind]


def _table(given: Any, needed: Collection[str], optional: Collection[str]) -> dict[str, Any]:
    table = {name.lower(): value for name, value in given.items()}
    if unknown := set(table) - {*needed, *optional}:
        raise ValueError(f"{min(unknown)!r:.40} is not one of {', '.join([*needed, *optional])}.")
    if missing := [name for name in needed if name not in table]:
        raise ValueError(f"It lacks {missing[0]!r}.")
    for name in set(table) & {"title", "text", "do", "notice"}:
        if not isinstance(table[name], str):
            raise ValueError(f"{name} must be text in quotes.")
    return table


def _strings(given: Any) -> list[str]:
    return [str(each) for each in (given if isinstance(given, list) else [given])]


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
        raise ValueError(f"{place} cannot be used: {error!s:.400}") from None
