"""An invisible component that shows the newest picture on a lab's figures."""

from collections.abc import Callable, Sequence
from threading import Lock

import panel as pn
import param
from bokeh.models import Plot

from dashboard.ui.components import read
from dashboard.ui.components.pictures import Projector, pack
from dashboard.ui.figures import Picture


class Screen(Projector):
    """Keeps at most one picture in flight, so that a slow browser or link never builds a backlog."""

    picture = param.Dict(default=None)

    JS = read("compat.js", "pictures.js", "screen.js")

    def __init__(self, plots: Sequence[Plot], on_ready: Callable[[], None]) -> None:
        super().__init__(plots, width=0, height=0)
        self._on_ready = on_ready
        self._lock = Lock()
        self._waiting: Picture | None = None
        self._in_flight = False

    def project(self, picture: Picture) -> None:
        """Show a picture. It replaces any that is still waiting to be sent."""
        with self._lock:
            self._waiting = picture
        self._send()

    def receive(self, message: str) -> None:
        if message == "ready":
            pn.state.onload(self._start)  # Panel drops updates that are made before the whole page has loaded
        else:
            self._in_flight = False
            self._send()

    def _start(self) -> None:
        self.receive("shown")
        self._on_ready()

    def _send(self) -> None:
        with self._lock:
            if self._in_flight or self._waiting is None:
                return
            picture = self._waiting
            self._waiting = None
            self._in_flight = True
        # Without a serial number, a picture equal to the last would be neither sent nor acknowledged.
        serial = self.picture["serial"] + 1 if self.picture else 0
        self.picture = pack(picture) | {"serial": serial}
