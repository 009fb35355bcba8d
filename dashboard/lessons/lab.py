"""A lesson's text and equations, beside the live lab that they describe."""

from functools import partial
from html import escape

import panel as pn
import panel_material_ui as pmui

from dashboard.lessons.state import LessonState
from dashboard.ui import layout
from dashboard.ui.components.guide import Guide
from dashboard.ui.layout import box, row


class LessonLab(LessonState, layout.Lab):
    """Display it, and read `lab`. `LessonLab(lesson="deep")` opens one of ours, and `LessonLab(path)` your own."""

    def __panel__(self) -> pn.Column:
        return LessonView(self).layout


class LessonView:
    def __init__(self, state: LessonState) -> None:
        self._state, self._guide, self._slot = state, Guide(), box(flex="1000 1 900px")
        self._views: dict[str, pn.Column] = {}
        look = {"size": "small", "margin": (8, 0, 0, 0), "sizing_mode": "stretch_width"}
        self._menu = pmui.Select(label="Lesson", options=self._titles, value=state.lesson, **look)
        self._chooser = layout.hideable("menu", box(self._menu, flex="1 1 280px"))
        self._back = layout.button("Back", partial(self._move, -1), "outlined")
        self._next = layout.button("Next", partial(self._move, 1), "contained")
        self._answer = layout.button("Show me", state.show_answer)
        problems = layout.Notice()
        if state.problems:
            problems.say("\n".join(state.problems), warning=True)
        buttons = row(
            self._back, self._next, self._answer, layout.button("Reset", state.reset), gap="6px", width="auto"
        )
        bar = row(self._chooser, buttons, gap="6px 12px")
        text = box(bar, problems, self._guide, flex="1 1 clamp(310px, 22.5vw, 450px)", gap="4px")
        self.layout = row(text, self._slot, gap="8px 20px", align_items="start", __accent=layout.ACCENT)
        self._menu.param.watch(self._choose, "value")
        state.param.watch(self._show, ["lesson", "step", "hide"], precedence=1, onlychanged=False)
        self._show()

    @property
    def _titles(self) -> dict[str, str]:
        return {
            f"{number}. {lesson.title}": name for number, (name, lesson) in enumerate(self._state.lessons.items(), 1)
        }

    def _choose(self, _event: object) -> None:
        if self._menu.value != self._state.lesson:
            self._state.go(self._menu.value)

    def _move(self, offset: int) -> None:
        if place := self._state.neighbour(offset):
            self._state.go(*place)

    def _show(self, *_events: object) -> None:
        state, step = self._state, self._state.current
        lesson = state.lessons[state.lesson]
        count = len(lesson.steps)
        ending = ", the last" * (state.step == count)
        if lesson.lab not in self._views:
            self._views[lesson.lab] = state.lab.__panel__()
        with pn.io.hold():
            self._menu.param.update(options=self._titles, value=state.lesson)
            self._guide.html = f"<small>{escape(lesson.title)}: {state.step} of {count}{ending}</small>{step.html}"
            self._back.disabled, self._next.disabled = not state.neighbour(-1), not state.neighbour(1)
            self._answer.disabled = step.answer is None
            self.layout.styles = self.layout.styles | layout.hiding([*step.hide, *state.hide])
            if self._slot.objects != [self._views[lesson.lab]]:
                self._slot.objects = [self._views[lesson.lab]]
