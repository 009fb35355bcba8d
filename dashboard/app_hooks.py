"""What `panel serve dashboard` runs when it starts, and as visitors come and go."""

import asyncio
import ctypes
import gc
import logging
import platform
from importlib import import_module
from pkgutil import iter_modules
from typing import Any
from weakref import WeakValueDictionary

from bokeh.settings import settings
from tornado.websocket import WebSocketClosedError

from dashboard.labs import LABS
from dashboard.runtime.turns import Door, importer
from dashboard.ui import compat, components
lazy from dashboard import spares

YOUNG_OBJECTS = 10_000  # between collections. Python's 700 would collect hundreds of times in building one page.
FIRST_PAGE = 5  # seconds before labs are imported and built ahead, so that this does not hold the first page up
_kept: list[object] = []  # shared runs and tasks, which would otherwise be collected
_ended: list[object] = []  # sessions whose garbage is still frozen


def on_server_loaded(server: Any) -> None:
    """Tune the process for many visitors, and do ahead of time what the first of them would wait for."""
    gc.set_threshold(YOUNG_OBJECTS)
    settings.perform_document_validation.set_value(False)  # validation walks every model of every page
    settings.perform_error_diagnostics.set_value(False)  # diagnostics inspect every callback's signature
    compat.speed_up_pages()
    _define_components()
    server.application_context.application.add(Door())
    logging.getLogger("asyncio").addFilter(_is_worth_logging)
    from dashboard import gate, page  # noqa: F401  A process serves a component's files only once it has imported it.
    from dashboard.irl.reward.state import RewardState
    from dashboard.irl.run import RunSlot

    gate.keep_links_whole()
    RunSlot.shared = WeakValueDictionary()
    _kept.append(RewardState().run)  # the opening example: it compiles the solver, and all visitors share it
    _kept.append(asyncio.create_task(_work_ahead(server)))


def on_session_created(_session: object) -> None:
    """Exempt all that exists from garbage collection.

    Bokeh collects whenever a session ends, and walking a whole class's pages would stall them for a second each time.
    """
    gc.freeze()


def on_session_destroyed(session: Any) -> None:
    """Collect all garbage, frozen or not, once as many visitors have left as remain."""
    _ended.append(session.id)
    if len(_ended) >= len(session.server_context.sessions):
        _ended.clear()
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        if platform.libc_ver()[0] == "glibc":  # glibc keeps what each thread has freed, so the process would only grow
            ctypes.CDLL(None).malloc_trim(0)


def _define_components() -> None:
    """Import every component. A page learns of them only as it opens, so one defined later would break its lab."""
    import_module("dashboard.page")
    for module in iter_modules(components.__path__):
        import_module(f"{components.__name__}.{module.name}")


async def _work_ahead(server: Any) -> None:
    await asyncio.sleep(FIRST_PAGE)
    for entry in LABS.values():
        importer.submit(entry.load)
    await spares.keep_stocked(lambda: len(server.sessions))


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A tab that closes while a message is on its way is no fault."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))
