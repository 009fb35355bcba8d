"""Undo and redo."""

from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")
UNDO_DEPTH = 200


class History(Generic[T]):
    """With nothing to go to, `undo` and `redo` return the present."""

    def __init__(self, present: T) -> None:
        self.present = present
        self.past: deque[T] = deque(maxlen=UNDO_DEPTH)
        self.future: deque[T] = deque()

    def record(self, state: T) -> None:
        if state != self.present:
            self.past.append(self.present)
            self.future.clear()
        self.present = state

    def undo(self) -> T:
        return self._move(self.past, self.future)

    def redo(self) -> T:
        return self._move(self.future, self.past)

    def _move(self, source: deque[T], behind: deque[T]) -> T:
        if source:
            behind.append(self.present)
            self.present = source.pop()
        return self.present
