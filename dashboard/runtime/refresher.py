"""Keeps computation off the thread that talks to the browser."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from threading import Lock

import panel as pn

from dashboard.runtime.jobs import Abandoned

GLANCE = 0.005  # seconds


class Refresher:
    """Runs `refresh` after each request, never twice at once. Requests made meanwhile become one more run."""

    def __init__(self, refresh: Callable[[], Awaitable[None]]) -> None:
        self._refresh = refresh
        self._lock = Lock()
        self._started = False
        self._running = False
        self.stale = False  # whether there has been a request since the present run began

    def start(self) -> None:
        """Allow runs, and request one. Until then requests only wait, since no browser is there to show a result."""
        self._started = True
        self.request()

    def request(self) -> None:
        """Ask for a run. Any thread can call this."""
        with self._lock:
            self.stale = True
            if self._running or not self._started:
                return
            self._running = True
        pn.state.execute(self._run)

    async def stays_fresh(self, seconds: float) -> bool:
        """Wait that long, or until there is a request. Returns whether there was none."""
        for _ in range(round(seconds / GLANCE)):
            if self.stale:
                break
            await asyncio.sleep(GLANCE)
        return not self.stale

    async def _run(self) -> None:
        try:
            while self._take_request():
                with suppress(Abandoned):
                    await self._refresh()
        except BaseException as error:
            self._running = False
            if self.stale and isinstance(error, Exception):  # a request came in meanwhile, and is still owed its run
                self.request()
            raise

    def _take_request(self) -> bool:
        with self._lock:
            self._running = self.stale
            self.stale = False
            return self._running
