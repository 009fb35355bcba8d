"""Keeps BLAS on one thread while we iterate: on arrays this small, more threads only wait for each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_lock, _users, _counts_before = Lock(), 0, list[int]()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit is process-wide and changes rounding, so the first of several users sets it and the last lifts it."""
    global _users
    with _lock:
        if not _users:
            _counts_before[:] = [library.get_num_threads() for library in _libraries()]
            _set_threads([1] * len(_counts_before))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _set_threads(_counts_before)


@cache
def _libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(counts: list[int]) -> None:
    for library, count in zip(_libraries(), counts, strict=True):
        library.set_num_threads(count)
        if hasattr(library, "clear_controlling_thread"):  # or threadpoolctl 3.8 would ignore every other thread
            library.clear_controlling_thread()
