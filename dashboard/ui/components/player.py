"""The player: the browser holds a run's frames and shows every one, at no cost to the server."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import param
from bokeh.models import Plot

from dashboard.ui.components import read
from dashboard.ui.components.pictures import Projector, pack
from dashboard.ui.figures import Picture
from dashboard.ui.palette import PAPER

# Keeps the player on screen for as long as any of the box that holds it and its plots is.
PINNED = {"position": "sticky", "top": "0", "bottom": "0", "z-index": "3", "background": PAPER}


class Status(NamedTuple):
    """What the player is told about a run, besides its frames."""

    total: int  # the last step so far, whether or not its frame is here yet
    done: bool = True
    loop: bool = False  # repeat until the player is touched
    wait: bool = False  # show a new run's last step, and do not play until asked
    look: str = ""  # what the frames show. While this is unchanged, playback holds the scales still.


class Player(Projector):
    """Play, step and scrub controls for a *reel*: a picture for each step, and the scales that they share."""

    reel = param.Dict(default=None)
    still = param.Dict(default=None, doc="A picture that holds for the whole of the present reel.")
    label = param.String("Optimiser step", doc="What the scrubber moves through.")
    unit = param.String("Step", doc="What its counter counts.")
    pace = param.Integer(15, doc="The speed that it opens at, in steps a second.")

    JS = read("compat.js", "pictures.js", "player.js")
    CSS = read("player.css")
    _run = 0  # counts the runs
    _serial = 0  # counts the reels, of which a growing run has several

    def __init__(self, plots: Sequence[Plot], **params: Any) -> None:
        super().__init__(plots, styles=PINNED, **params)

    def load(
        self, status: Status, scales: Picture, frames: list[Picture], blank: Picture | None = None, is_new: bool = True
    ) -> None:
        """Hand over a run's frames from step 0. A new run plays from its start, and the same one keeps its place.

        `scales` holds for all the frames. `blank` clears what the last run drew and these frames do not.
        """
        if is_new:
            self._run += 1
        self._serial += 1
        content = {"run": self._run, "blank": blank or {}, "scales": scales, "frames": frames}
        self.reel = pack(status._asdict() | content | {"serial": self._serial}, np.float32)

    def hold(self, picture: Picture) -> None:
        """Show a picture over every frame, until the next `load`."""
        self.still = pack({"serial": self._serial, "picture": picture}, np.float32)
