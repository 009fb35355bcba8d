"""Undo and redo."""

from collections import deque
from time import monotonic

UNDO_DEPTH = 200
GESTURE_PAUSE = 1.0  # seconds of rest, after which the same slider begins a new step


class History[T]:
    """The `present` state, with those that can be gone back and forward to."""

    def __init__(self, present: T) -> None:
        self.present = present
        self.past: deque[T] = deque(maxlen=UNDO_DEPTH)
        self.future: deque[T] = deque()
        self._gesture = ""
        self._recorded_at = 0.0

    def record(self, state: T, gesture: str = "") -> None:
        """Make `state` the present. States that name the same `gesture` with no pause, as in a drag, are one step."""
        if state == self.present:
            return
        is_same_drag = gesture and gesture == self._gesture and monotonic() - self._recorded_at < GESTURE_PAUSE
        if not is_same_drag:
            self.past.append(self.present)
        self.future.clear()
        self.present = state
        self._gesture = gesture
        self._recorded_at = monotonic()

    def undo(self) -> None:
        """Go back a step, if there is one."""
        self._move(self.past, self.future)

    def redo(self) -> None:
        """Go forward a step, if there is one."""
        self._move(self.future, self.past)

    def _move(self, ahead: deque[T], behind: deque[T]) -> None:
        self._gesture = ""
        if ahead:
            behind.append(self.present)
            self.present = ahead.pop()
