"""Where a learner is: the lesson, the step, and the lab that it runs on."""

import os
import re
from pathlib import Path
from typing import Any

import param

from dashboard.lessons.reader import LABS, Lesson, Step, read_lesson
from dashboard.state import Downloads, Saveable, Snapshot
from dashboard.ui.layout import HIDEABLE
from model import files

OPENED = "opened"  # the name of a lesson that came from a file or a link


def _paths_in(folder: str | Path) -> dict[str, Path]:
    """By the name in a link: the file's, without the number that orders it."""
    paths = sorted(path for path in Path(folder).iterdir() if path.suffix.lower() == ".toml" and path.name[0] != ".")
    return {re.sub(r"^\d+[-_ ]", "", path.stem).lower(): path for path in paths}


def _check_step(lesson: Lesson, step: int) -> None:
    if not 1 <= step <= len(lesson.steps):
        raise ValueError(f"{lesson.title!r:.80} has steps 1 to {len(lesson.steps)}, not {step}.")


BUILT_IN = {name: read_lesson(path) for name, path in _paths_in(Path(__file__).parent).items()}


class LessonState(Saveable):
    """Lessons have labs of their own, so that a preset never replaces what was drawn elsewhere."""

    lab_name, saved_settings, saved_content = "lessons", ("lesson", "step"), ("edits",)

    lesson = param.String(next(iter(BUILT_IN)))
    step = param.Integer(1, bounds=(1, None))
    hide = param.ListSelector([], objects=list(HIDEABLE), instantiate=True, doc="Besides what the step hides.")
    edits = param.Event()

    def __init__(self, source: files.Source | None = None, **params: Any) -> None:
        """`source` is a lesson's file."""
        super().__init__(**params)
        self.lessons, self.problems, self._labs = dict(BUILT_IN), list[str](), dict[str, Saveable]()
        self._place, self._work = ("", 0), dict[tuple[str, int], Snapshot]()
        self._read_folder()
        if source is None:
            self._arrive()
        else:
            self.add(read_lesson(source))

    @property
    def current(self) -> Step:
        name, number = self._place
        return self.lessons[name].steps[number - 1]

    @property
    def lab(self) -> Any:
        """The live lab beside the text."""
        return self._labs[self.lessons[self._place[0]].lab]

    def go(self, lesson: str, step: int = 1) -> None:
        self._check_place(lesson, step)
        self.param.update(lesson=lesson, step=step)

    def neighbour(self, offset: int) -> tuple[str, int] | None:
        """The lesson and step that are so many steps on. With no menu, a learner stays within one lesson."""
        places = [(name, number + 1) for name, lesson in self.lessons.items() for number in range(len(lesson.steps))]
        if "menu" in (*self.hide, *self.current.hide):
            places = [place for place in places if place[0] == self._place[0]]
        wanted = places.index(self._place) + offset
        return places[wanted] if 0 <= wanted < len(places) else None

    def reset(self) -> None:
        self.lab.restore(self.current.scene)

    def show_answer(self) -> None:
        self.lab.restore(self.current.answer or self.current.scene)

    def add(self, lesson: Lesson, step: int = 1) -> None:
        """It replaces any that was opened before."""
        _check_step(lesson, step)
        if self._place[0] == OPENED:
            self._place = "", 0
        self._work = {place: scene for place, scene in self._work.items() if place[0] != OPENED}
        self.lessons[OPENED] = lesson
        with param.discard_events(self):
            self.go(OPENED, step)
        self.param.trigger("lesson")

    def snapshot(self, on_screen: bool = False) -> Snapshot:
        """With the lesson itself, unless it is one of ours."""
        lesson = self.lessons[self.lesson]
        own = {} if lesson is BUILT_IN.get(self.lesson) else {"text": lesson.text}
        return super().snapshot() | own | {"scene": self.lab.snapshot(on_screen)}

    @property
    def shows_own_data(self) -> bool:
        return self.lab.shows_own_data

    def restore(self, saved: Snapshot) -> None:
        settings = self.checked(saved)
        name, step = settings["lesson"], settings["step"]
        if "text" in saved and saved["text"] != getattr(self.lessons.get(name), "text", None):
            self.add(read_lesson(saved["text"].encode()), step)
        else:
            self.go(name, step)
        self.lab.restore(saved["scene"])

    def downloads(self) -> Downloads:
        source = {"This lesson, to adapt (TOML)": ("lesson.toml", self.lessons[self.lesson].text.encode)}
        return super().downloads() | source | dict(list(self.lab.downloads().items())[1:])

    def _open_data(self, content: bytes) -> str:
        self.add(read_lesson(content))
        return ""

    def _read_folder(self) -> None:
        """At every visit, so that a reload shows a lecturer's edits. A faulty file leaves the others working."""
        folder = os.environ.get("WARPGLASS_LESSONS")
        if folder and not os.path.isdir(folder):
            self.problems.append("WARPGLASS_LESSONS names no folder.")
        elif folder:
            for name, path in _paths_in(folder).items():
                try:
                    self.lessons[name] = read_lesson(path)
                except (ValueError, OSError) as error:
                    self.problems.append(f"{path.name} was left out. {getattr(error, 'strerror', error)}")

    def _check_place(self, lesson: str, step: int) -> None:
        if lesson not in self.lessons:
            raise ValueError(f"There is no lesson {lesson!r:.40}. There are {', '.join(self.lessons)}.")
        _check_step(self.lessons[lesson], step)

    @param.depends("lesson", "step", watch=True)
    def _arrive(self) -> None:
        """A step that was visited before is as it was left."""
        if (self.lesson, self.step) == self._place:
            return
        self._check_place(self.lesson, self.step)
        if self._place[0]:
            self._work[self._place] = self.lab.snapshot()
        self._place = self.lesson, self.step
        if (kind := self.lessons[self.lesson].lab) not in self._labs:
            self._labs[kind] = LABS[kind]()
            self._labs[kind].on_change(lambda *_: self.param.trigger("edits"))
        self.lab.restore(self._work.get(self._place, self.current.scene))
