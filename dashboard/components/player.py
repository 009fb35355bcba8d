"""The player: the browser holds a run's frames and shows every one, at no cost to the server."""

from collections.abc import Sequence

import numpy as np
import param
from bokeh.models import Plot
from panel.custom import JSComponent

from dashboard.components.pictures import pack, read
from dashboard.plots.style import Picture


class Player(JSComponent):
    plots = param.List(item_type=str, doc="The ids of the plots that must paint a frame before the next.")
    reel = param.Dict(default=None)

    _esm = read("pictures.js", "player.js")
    _stylesheets = [read("player.css")]  # noqa: RUF012

    def __init__(self, plots: Sequence[Plot]) -> None:
        super().__init__(plots=[plot.id for plot in plots], margin=0, sizing_mode="stretch_width")

    def load(
        self,
        run: int,
        blank: Picture,
        scales: Picture,
        frames: list[Picture],
        done: bool = True,
        loop: bool = False,
    ) -> None:
        """Hand over all frames so far. A new `run` plays from its start; the same one keeps its place."""
        reel = {"run": run, "blank": blank, "scales": scales, "frames": frames, "done": done, "loop": loop}
        self.reel = pack(reel, np.float32)
