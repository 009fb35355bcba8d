"""Keeps BLAS on one thread while we iterate: on arrays this small, more threads only wait for each other.

The limit is process-wide, and others set it too: scikit-learn's KMeans runs inside a `threadpool_limits` block. Such a
block notes the limit when it begins and puts that back when it ends, so one that overlapped a fit on another thread
would keep our limit for good. Ours is therefore lifted for the moment in which a block begins or ends.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from threading import RLock
from typing import Any

from threadpoolctl import ThreadpoolController, _ThreadpoolLimiter

_lock = RLock()
_users = 0
_counts_before: list[int] = []  # empty unless our limit is in force


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """A `with` block or a decorator, within which BLAS uses one thread.

    The limit is process-wide and changes rounding, so the first of several users sets it and the last lifts it.
    """
    global _users
    with _lock:
        if not _users:
            _impose()
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _lift()


def _impose() -> None:
    _counts_before[:] = [library.get_num_threads() for library in _libraries()]
    _set_threads([1] * len(_counts_before))


def _lift() -> None:
    _set_threads(_counts_before)
    _counts_before.clear()


@cache
def _libraries() -> list[Any]:
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _set_threads(counts: list[int]) -> None:
    for library, count in zip(_libraries(), counts, strict=True):
        library.set_num_threads(count)
        if hasattr(library, "clear_controlling_thread"):  # or threadpoolctl 3.8 would ignore every other thread
            library.clear_controlling_thread()


def _without_our_limit(method: Callable) -> Callable:
    @wraps(method)
    def wrapped(*arguments: Any, **keywords: Any) -> Any:
        with _lock:
            if not _counts_before:
                return method(*arguments, **keywords)
            _lift()
            try:
                return method(*arguments, **keywords)
            finally:
                _impose()

    return wrapped


# Every limit of threadpoolctl's, whether a block or a decorator, begins and ends in these.
_ThreadpoolLimiter.__init__ = _without_our_limit(_ThreadpoolLimiter.__init__)
_ThreadpoolLimiter.restore_original_limits = _without_our_limit(_ThreadpoolLimiter.restore_original_limits)
