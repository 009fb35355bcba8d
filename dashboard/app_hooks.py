"""What `panel serve dashboard` runs once."""

import logging

from tornado.websocket import WebSocketClosedError

from dashboard.labs.reward_state import RewardState


def on_server_loaded(_server: object) -> None:
    RewardState()  # its fit loads or compiles the solver in the background, ahead of the first visitor
    logging.getLogger("asyncio").addFilter(_is_worth_logging)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A tab that closes while a message is on its way is no fault."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))
