"""A lesson's text, equations and buttons, beside its lab."""

from functools import partial
from html import escape

import panel as pn
import panel_material_ui as pmui

from dashboard.lessons.state import LessonState
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.guide import Guide
from dashboard.ui.hiding import hiding
from dashboard.ui.layout import box, row


class LessonView:
    """Builds `layout`, and keeps it at the present step."""

    def __init__(self, state: LessonState) -> None:
        self._state = state
        self._guide = Guide()
        self._slot = box(flex="1000 1 900px")
        self._views: dict[str, pn.Column] = {}
        look = {"size": "small", "margin": (8, 0, 0, 0), "sizing_mode": "stretch_width"}
        self._menu = pmui.Select(label="Lesson", options=self._titles, value=state.lesson, **look)
        self._chooser = layout.hideable("menu", box(self._menu, flex="1 1 280px"))
        self._back = controls.button("Back", partial(self._move, -1), "outlined")
        self._next = controls.button("Next", partial(self._move, 1), "contained")
        self._answer = controls.button("Show me", state.show_answer)
        buttons = row(
            self._back, self._next, self._answer, controls.button("Reset", state.reset), gap="6px", width="auto"
        )
        bar = row(self._chooser, buttons, gap="6px 12px")
        text = box(bar, self._guide, flex="1 1 clamp(310px, 22.5vw, 450px)", gap="4px")
        self._parts = row(text, self._slot, gap="8px 20px", align_items="start")
        bind = Bindings(state)
        self.layout = layout.lab_frame(bind, self._parts)
        self._menu.param.watch(self._choose, "value")
        bind.follow(self._show, "lesson", "step", "lessons", "hide")

    @property
    def _titles(self) -> dict[str, str]:
        return {
            f"{number}. {lesson.title}": name for number, (name, lesson) in enumerate(self._state.lessons.items(), 1)
        }

    def _choose(self, _event: object) -> None:
        if self._menu.value != self._state.lesson:
            self._state.go(self._menu.value)

    def _move(self, offset: int) -> None:
        if position := self._state.neighbour(offset):
            self._state.go(position.lesson, position.step)

    def _show(self) -> None:
        state = self._state
        step = self._state.current
        lesson = state.lessons[state.lesson]
        count = len(lesson.steps)
        ending = ", the last" if state.step == count else ""
        if lesson.lab not in self._views:
            self._views[lesson.lab] = state.lab.__panel__()
        with pn.io.hold():
            self._menu.param.update(options=self._titles, value=state.lesson)
            self._guide.html = f"<small>{escape(lesson.title)}: {state.step} of {count}{ending}</small>{step.html}"
            self._back.disabled = not state.neighbour(-1)
            self._next.disabled = not state.neighbour(1)
            self._answer.disabled = step.answer is None
            self._parts.styles = self._parts.styles | hiding([*step.hide, *state.hide])
            if self._slot.objects != [self._views[lesson.lab]]:
                self._slot.objects = [self._views[lesson.lab]]
