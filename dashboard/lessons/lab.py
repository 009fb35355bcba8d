"""Lessons: text and equations, beside the live lab that they describe."""

from functools import partial

import panel as pn

from dashboard.drafts import Draft, Interpreter
from dashboard.lab import Download, Lab
from dashboard.lessons import files
from dashboard.lessons.reader import read_lesson
from dashboard.lessons.state import LessonState
from dashboard.lessons.view import LessonView


class LessonLab(LessonState, Lab):
    """Lessons, one step at a time, each beside a live lab.

    `LessonLab(lesson="deep", step=2)` opens one of ours, and `LessonLab(path)` your own TOML file. Display it, move
    with `go`, and read `lab`, which is the lab beside the text.
    """

    codec = files.CODEC

    def __panel__(self) -> pn.Column:
        return LessonView(self).layout

    def results(self) -> list[Download]:
        source = Download("This lesson, to adapt (TOML)", "lesson.toml", self.lessons[self.lesson].text.encode)
        return [source, *self.lab.results()]

    def interpreter(self) -> Interpreter:
        def interpret(draft: Draft) -> None:
            draft.apply = partial(self.add, read_lesson(draft.file.content))

        return interpret
