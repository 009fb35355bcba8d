"""Keeps BLAS on one thread while we iterate: on arrays this small, more threads only wait for each other."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_pools, _owner = cache(ThreadpoolController), Lock()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """The limit is process-wide, so only one of several concurrent users sets it and lifts it."""
    with ExitStack() as stack:
        if _owner.acquire(blocking=False):
            stack.callback(_owner.release)
            stack.enter_context(_pools().limit(limits=1, user_api="blas"))
        yield
