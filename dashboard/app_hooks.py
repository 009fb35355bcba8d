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

YOUNG_OBJECTS = 10_000  # between collections. Python's 700 would collect hundreds of times in building one page.
FIRST_PAGE = 5  # seconds, in which the other labs' libraries would only hold that page up
_kept: list[object] = []
_ended: list[object] = []  # sessions whose garbage is still frozen


def on_server_loaded(server: Any) -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    settings.perform_document_validation.set_value(False)  # it would walk every model of every page
    settings.perform_error_diagnostics.set_value(False)  # it would inspect every callback's signature
    compat.speed_up_pages()
    _define_components()
    server.application_context.application.add(Door())
    logging.getLogger("asyncio").addFilter(_is_worth_logging)
    from dashboard import gate, page  # noqa: F401  A process serves a component's files only once it has imported it.
    from dashboard.irl.reward.state import RewardState
    from dashboard.irl.run import RunSlot

    gate.keep_links_whole()
    RunSlot.shared = WeakValueDictionary()
    _kept.append(RewardState().run)  # it compiles the solver ahead of the first visitor, and serves them all
    asyncio.get_running_loop().call_later(FIRST_PAGE, _import_labs)


def on_session_created(_session: object) -> None:
    """Bokeh collects garbage whenever a session ends. Over a class's pages, each time would stall them for a second."""
    gc.freeze()


def on_session_destroyed(session: Any) -> None:
    """One full collection, once as many have left as remain."""
    _ended.append(session.id)
    if len(_ended) >= len(session.server_context.sessions):
        _ended.clear()
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        if platform.libc_ver()[0] == "glibc":  # it keeps what each thread has freed, and so would grow class by class
            ctypes.CDLL(None).malloc_trim(0)


def _define_components() -> None:
    """A page learns of components only as it opens. One that was defined later would break its first lab."""
    import_module("dashboard.page")
    for module in iter_modules(components.__path__):
        import_module(f"{components.__name__}.{module.name}")


def _import_labs() -> None:
    for entry in LABS.values():
        importer.submit(entry.load)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A tab that closes while a message is on its way is no fault."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))
