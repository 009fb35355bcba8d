"""Where a learner is, and what they have done at each step of each lesson."""

from collections.abc import Collection, Mapping
from itertools import count
from typing import Any, NamedTuple

import param

from dashboard.history import History
from dashboard.labs import LABS
from dashboard.lessons.reader import Lesson, Step, read_lesson
from dashboard.lessons.shelf import BUILT_IN, read_shelf
from dashboard.state import LabState, Scene, content_parameter
from dashboard.ui.hiding import HIDEABLE
from model import files

OPENED = "opened"  # a lesson from a file or a link is named "opened", "opened-2" and so on


class Place(NamedTuple):
    """The key under which the work done at one step is kept."""

    lesson: str
    step: int
    lab: str  # so that, if a lesson is rewritten for another lab, the work done in the first is not tried on it


class Position(NamedTuple):
    """A lesson's name, and a step of it, from 1."""

    lesson: str
    step: int


class LessonState(LabState):
    """The lesson and step on screen, and the work done at every step.

    Lessons have labs of their own, one of each kind, so that a step's *preset* scene never replaces what was drawn
    elsewhere. Every step has its own history, which its lab resumes when the step is shown.
    """

    settings = ("lesson", "step")
    content = ("lessons", "work")

    lesson = param.String(next(iter(BUILT_IN)))
    step = param.Integer(1, bounds=(1, None))
    lessons: Mapping[str, Lesson] = content_parameter(BUILT_IN, "By name.")
    work: Mapping[Place, Scene] = content_parameter({}, "The scenes of the steps that differ from their presets.")

    hide = param.ListSelector([], objects=list(HIDEABLE), doc="Besides what the step hides. No part of the scene.")

    def __init__(self, source: files.Source | None = None, **params: Any) -> None:
        """`source` is a lesson's file."""
        lessons, self.problems = read_shelf()
        if source is not None:
            lessons[OPENED] = read_lesson(source)
            params = {"lesson": OPENED} | params
        self._labs: dict[str, Any] = {}
        self._histories: dict[Place, History[Scene]] = {}
        super().__init__(lessons=lessons, **params)

    @property
    def current(self) -> Step:
        """The step on screen, as its lesson gives it."""
        return preset_step(self.scene)

    @property
    def lab(self) -> Any:
        """The live lab beside the text."""
        kind = place_in(self.scene).lab
        if kind not in self._labs:
            self._labs[kind] = LABS[kind].load()()
            self._labs[kind].param.watch(self._keep_work, "revision")
        return self._labs[kind]

    @property
    def has_work(self) -> bool:
        """Whether the present step differs from its preset."""
        return place_in(self.scene) in self.work

    def go(self, lesson: str, step: int = 1) -> None:
        """Show a step, counted from 1, of a lesson named in `lessons`. The work done at other steps is kept."""
        self.edit({"lesson": lesson, "step": step})

    def neighbour(self, offset: int) -> Position | None:
        """The lesson and step that are so many steps on, if any. With no menu, a learner stays within one lesson."""
        positions = [
            Position(name, number + 1) for name, lesson in self.lessons.items() for number in range(len(lesson.steps))
        ]
        if "menu" in (*self.hide, *self.current.hide):
            positions = [position for position in positions if position.lesson == self.lesson]
        wanted = positions.index(Position(self.lesson, self.step)) + offset
        return positions[wanted] if 0 <= wanted < len(positions) else None

    def reset(self) -> None:
        """Put the lab back as this step opens. Undo brings the work back."""
        self.lab.edit(self.current.scene)

    def show_answer(self) -> None:
        """Do in the lab what this step asks for. A step with no answer is reset."""
        self.lab.edit(self.current.answer or self.current.scene)

    def add(self, lesson: Lesson) -> None:
        """Open a lesson. A new version of one replaces it and starts afresh, and a step's Undo brings its work back."""
        name = opened_name(lesson, self.lessons)
        is_revised = name in self.lessons and self.lessons[name].text != lesson.text
        work = {place: scene for place, scene in self.work.items() if not (is_revised and place.lesson == name)}
        for place in self.work.keys() - work.keys():
            self._histories.setdefault(place, History(self.work[place]))
        self.edit({"lessons": {**self.lessons, name: lesson}, "lesson": name, "step": 1, "work": work})

    def resume(self, history: History[Scene]) -> None:
        self._histories.clear()
        super().resume(history)

    @classmethod
    def _completed(cls, scene: dict[str, Any], named: Collection[str]) -> Scene:
        lesson = scene["lessons"].get(scene["lesson"])
        if lesson is None:
            raise ValueError(f"There is no lesson {scene['lesson']!r:.40}. There are {', '.join(scene['lessons'])}.")
        if "lesson" in named and "step" not in named:
            scene["step"] = min(scene["step"], len(lesson.steps))
        if scene["step"] > len(lesson.steps):
            raise ValueError(f"{lesson.title!r:.80} has steps 1 to {len(lesson.steps)}, not {scene['step']}.")
        untouched = place_in(scene), preset_step(scene).scene
        scene["work"] = dict(entry for entry in scene["work"].items() if entry != untouched)
        return scene

    def _follow_scene(self) -> None:
        shown = step_scene(self.scene)
        history = self._histories.setdefault(place_in(self.scene), History(shown))
        lab = self.lab
        if lab.history is history:
            lab.edit(shown)
            return
        history.record(shown)
        lab.resume(history)
        if "tool" in lab.param:
            lab.tool = lab.param.tool.default

    def _keep_work(self, event: param.parameterized.Event) -> None:
        if event.obj is self.lab:
            self.edit({"work": {**self.work, place_in(self.scene): self.lab.scene}})


def place_in(scene: Scene) -> Place:
    """The place that a scene of the lessons is at."""
    return Place(scene["lesson"], scene["step"], scene["lessons"][scene["lesson"]].lab)


def preset_step(scene: Scene) -> Step:
    """The present step, as its lesson gives it."""
    return scene["lessons"][scene["lesson"]].steps[scene["step"] - 1]


def step_scene(scene: Scene) -> Scene:
    """What the live lab shows: the work done at the present step, or else its preset."""
    return scene["work"].get(place_in(scene), preset_step(scene).scene)


def opened_name(lesson: Lesson, lessons: Mapping[str, Lesson]) -> str:
    """The name for a lesson from a file or a link: that of an opened one with the same title, or else a new one."""
    names = (OPENED if number == 1 else f"{OPENED}-{number}" for number in count(1))
    return next(name for name in names if name not in lessons or lessons[name].title == lesson.title)
