"""The drawing surface: it turns pointer and keys into strokes of cells, and links hovering across plots."""

from collections.abc import Callable
from typing import Any

import param
from bokeh.events import MouseLeave, MouseMove, Tap
from bokeh.models import ColumnDataSource, CustomJS, Plot

from dashboard.ui.compat import Component
from dashboard.ui.components import read
from model.irl.worlds.grid import Cell


class Board(Component):
    """A transparent canvas over the board's plot. It inks a stroke locally, and sends it on release."""

    tool = param.String()
    rows = param.Integer()
    columns = param.Integer()
    walls = param.List(item_type=int, doc="The states that are walls.")
    answered = param.Integer(doc="The strokes up to this number are no longer inked.")
    states = param.String(doc="The id of the source with each state's reward, value and latent point.")
    marker = param.String(doc="The id of the hover marker's source. Its first tag is the hovered state.")
    heat = param.String(doc="The id of the source with the board's colours.")
    quantity = param.String(doc="What the board's colours show, if hovering is to read it out.")
    forecasts = param.Boolean(doc="Whether to ask where a path is going, as it grows.")
    ahead = param.Dict(doc="The last answer: `routes` of states, and the states of likely `ends`, with `chances`.")

    JS = read("board.js")
    CSS = read("board.css")

    def __init__(
        self,
        heat: ColumnDataSource,
        states: ColumnDataSource,
        marker: ColumnDataSource,
        on_stroke: Callable[[str, list[Cell], bool], None],
        **params: Any,
    ) -> None:
        cover = {"position": "absolute", "inset": "0", "width": "100%", "height": "100%"}
        super().__init__(states=states.id, marker=marker.id, heat=heat.id, margin=0, styles=cover, **params)
        self._on_stroke = on_stroke
        self.on_growth: Callable[[list[Cell]], None] = lambda cells: None
        self._received = 0
        self._sources = {"states": states, "marker": marker}

    def link_hovering(self, latent: Plot) -> None:
        """Hovering over the latent layer's plot will mark the nearest state, there and on the board."""
        find_nearest = CustomJS(args=self._sources, code=read("nearest.js"))
        for event in (MouseMove, MouseLeave, Tap):
            latent.js_on_event(event, find_nearest)

    def wipe_ink(self) -> None:
        """Remove the browser's own drawing of the strokes. Call it once the plot shows all that were received."""
        self.answered = self._received

    def show_ahead(self, ahead: dict[str, Any]) -> None:
        """Show where the growing stroke is going. Answer every `on_growth`: the browser waits before it asks again."""
        serial = self.ahead["serial"] + 1 if self.ahead else 0  # so that an equal answer is still sent
        self.ahead = ahead | {"serial": serial}

    def receive(self, stroke: dict[str, Any]) -> None:
        cells = [(row, column) for row, column in stroke["cells"]]
        if stroke.get("growing"):
            return self.on_growth(cells)
        self._received += 1
        self._on_stroke(stroke["tool"], cells, stroke["blocked"])
