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
        self._started = self._running = self.stale = False

    def start(self) -> None:
        """Nothing runs until a browser is there to show it."""
        self._started = True
        self.request()

    def request(self) -> None:
        with self._lock:
            self.stale = True
            if self._running or not self._started:
                return
            self._running = True
        pn.state.execute(self._run)

    async def stays_fresh(self, seconds: float) -> bool:
        """Waits that long, or until there is a request."""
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
