"""Warns when Python has stopped answering, since the labs go on playing and inking without it."""

import panel as pn
import param

from dashboard.ui.compat import Component
from dashboard.ui.components import read

STALLED = "The server is not answering. Your edits wait, and go through if it does. This tab keeps your earlier work."
LOST = (
    "The connection to the server is lost, so new edits go nowhere. Reload when it is back: this tab keeps your work."
)
NOT_LIVE = "This lab is not live, so edits do not reach Python. Run its cell again, or wait if another cell is running."


class Pulse(Component):
    """The browser asks, and warns for as long as no answer comes."""

    interval = param.Integer(0, doc="Seconds between questions. With 0, it asks whenever its lab is touched.")
    patience = param.Integer(doc="The seconds that an answer may take.")
    when_silent = param.String()
    when_closed = param.String()

    JS = read("keys.js", "pulse.js")
    CSS = "[role=alert]:not(:empty) { padding: 14px; background: #a33400; color: white; font: 16px sans-serif }"

    def receive(self, _question: str) -> None:
        pn.state.onload(lambda: self.send("!"))  # Panel drops what is sent before the page has loaded


def page_pulse() -> Pulse:
    """A pulse for the served page, which asks every few seconds."""
    over_the_header = {"position": "fixed", "inset": "0 0 auto", "z-index": "9999"}
    return Pulse(interval=5, patience=8, when_silent=STALLED, when_closed=LOST, margin=0, styles=over_the_header)


def notebook_pulse() -> Pulse:
    """A pulse that asks only when its lab is touched, or else the kernel would never be idle."""
    over_the_lab = {"position": "absolute", "inset": "0 0 auto", "z-index": "5", "pointer-events": "none"}
    return Pulse(patience=3, when_silent=NOT_LIVE, margin=0, styles=over_the_lab)
