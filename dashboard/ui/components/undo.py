"""Undo and Redo, as buttons and as keys."""

from collections.abc import Callable

import param

from dashboard.ui.compat import Component
from dashboard.ui.components import read


class UndoButtons(Component):
    """Plain buttons, since Material's drop the keyboard's focus when they are disabled, and the shortcuts with it."""

    can_undo = param.Boolean()
    can_redo = param.Boolean()

    JS = read("compat.js", "undo.js")
    CSS = read("undo.css")

    def __init__(self, undo: Callable[[], None], redo: Callable[[], None]) -> None:
        super().__init__(margin=0)
        self._actions = {"undo": undo, "redo": redo}

    def receive(self, message: str) -> None:
        self._actions[message]()
