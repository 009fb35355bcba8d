"""Long work that must stay on the event loop, such as building a page, goes one piece at a time, and gives way."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from time import perf_counter, process_time, thread_time

from bokeh.application.handlers import Handler

from dashboard.runtime import jobs

BEAT = 0.002  # seconds
IDLE = 0.001  # seconds of work in a beat, under which the loop has nothing else to do
QUIET_BEATS = 3
PATIENCE = 0.5  # seconds that a piece of work gives way for, at most
LULL = 0.03  # seconds for which the whole process must rest, to count as idle

importer = ThreadPoolExecutor(1, "warpglass-import")  # two threads that import one library at once can deadlock


async def turn() -> None:
    """Wait for earlier callers, and for the messages and quick jobs of the visitors who already have their pages.

    The turn lasts until the caller next awaits.
    """
    async with _queue(asyncio.get_running_loop()):
        deadline = perf_counter() + PATIENCE
        quiet_beats = 0
        while quiet_beats < QUIET_BEATS and perf_counter() < deadline:
            began = thread_time()
            await asyncio.sleep(BEAT)
            is_quiet = thread_time() - began < IDLE and not jobs.any_is_new()
            quiet_beats = quiet_beats + 1 if is_quiet else 0


async def is_idle() -> bool:
    """Whether no page, message or job wants the processor just now."""
    began = process_time()
    await asyncio.sleep(LULL)
    return process_time() - began < LULL / 4


class Door(Handler):
    """Added to a served app, it has each new visitor's page wait for its turn to be built."""

    def modify_document(self, _document: object) -> None:
        pass

    async def on_session_created(self, _session: object) -> None:
        await turn()


@cache
def _queue(_loop: asyncio.AbstractEventLoop) -> asyncio.Lock:
    return asyncio.Lock()
