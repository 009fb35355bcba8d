"""Undo and redo."""

from collections import deque

from dashboard.labs.drawing import Drawing

UNDO_DEPTH = 200


class History:
    def __init__(self, present: Drawing) -> None:
        self.present = present
        self.past: deque[Drawing] = deque(maxlen=UNDO_DEPTH)
        self.future: deque[Drawing] = deque()

    def record(self, drawing: Drawing) -> None:
        if drawing != self.present:
            self.past.append(self.present)
            self.future.clear()
        self.present = drawing

    def undo(self) -> Drawing:
        self.future.append(self.present)
        self.present = self.past.pop()
        return self.present

    def redo(self) -> Drawing:
        self.past.append(self.present)
        self.present = self.future.pop()
        return self.present
