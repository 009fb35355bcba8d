"""Lessons: text and equations, beside the live lab that they describe."""

import panel as pn

from dashboard.lab import Download, Lab
from dashboard.lessons import files
from dashboard.lessons.reader import read_lesson
from dashboard.lessons.state import LessonState
from dashboard.lessons.view import LessonView


class LessonLab(LessonState, Lab):
    """Display it, and read `lab`. `LessonLab(lesson="deep")` opens one of ours, and `LessonLab(path)` your own."""

    codec = files.CODEC

    def __panel__(self) -> pn.Column:
        return LessonView(self).layout

    def results(self) -> list[Download]:
        source = Download("This lesson, to adapt (TOML)", "lesson.toml", self.lessons[self.lesson].text.encode)
        return [source, *self.lab.results()]

    def open_data(self, content: bytes) -> str:
        self.add(read_lesson(content))
        return ""
