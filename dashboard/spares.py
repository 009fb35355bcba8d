"""Labs that a server builds while it is idle, so that a class which arrives at once need not wait for them."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

import panel as pn

from dashboard.lab import Lab
from dashboard.labs import LABS
from dashboard.runtime.turns import is_idle
from dashboard.ui.components.pulse import Pulse

KIND = "reward"  # the lab that a page opens on
CLASS_SIZE = 30  # the most visitors and spares together. A spare takes 4 MB.
REST = 1.0  # seconds, before looking again whether a spare is needed and there is time for it


class Seat(NamedTuple):
    """A lab that nobody has used. Its `view` is the lab itself, unless that is built already."""

    lab: Lab
    view: pn.Column | Lab


_ready: list[Seat] = []


def seat(kind: str) -> Seat:
    """A spare lab of this kind, or else a new one. It is the caller's alone."""
    if kind == KIND and _ready:
        return _ready.pop()
    lab = LABS[kind].load()()
    return Seat(lab, view=lab)


async def keep_stocked(n_visitors: Callable[[], int]) -> None:
    """For as long as the server runs, build spares whenever it is idle and has too few."""
    while True:
        if len(_ready) + n_visitors() < CLASS_SIZE and await is_idle():
            _ready.append(_spare())
        else:
            await asyncio.sleep(REST)


def _spare() -> Seat:
    lab = LABS[KIND].load()()
    view = lab.__panel__()
    view.objects = [part for part in view if not isinstance(part, Pulse)]  # the served page has its own
    return Seat(lab, view)
