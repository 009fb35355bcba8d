"""Lets a caller hold up or stop a long computation, such as a server that shares its processor between visitors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_on_checkpoint: ContextVar[Callable[[], None]] = ContextVar("on_checkpoint", default=lambda: None)


def checkpoint() -> None:
    """Call between short stretches of work, while holding no lock."""
    _on_checkpoint.get()()


@contextmanager
def at_checkpoints(callback: Callable[[], None]) -> Iterator[None]:
    """Within this block, each checkpoint on this thread calls `callback`, which may wait or raise."""
    token = _on_checkpoint.set(callback)
    try:
        yield
    finally:
        _on_checkpoint.reset(token)
