"""The player: the browser holds a run's frames and shows every one, at no cost to the server."""

from typing import NamedTuple

import numpy as np
import param

from dashboard.components.base import read
from dashboard.components.pictures import Projector, pack
from dashboard.plots.style import Picture


class Status(NamedTuple):
    run: int  # a new run plays from its start, and the same one keeps its place
    look: str  # what the frames show. While this is unchanged, playback holds the scales still.
    total: int  # the last step so far, whether or not its frame is here yet
    done: bool
    loop: bool  # repeat until the player is touched
    wait: bool = False  # show a new run's last step, and do not play until asked


class Player(Projector):
    reel = param.Dict(default=None)
    label = param.String("Optimiser step", doc="What the scrubber moves through.")
    pace = param.Integer(15, doc="The speed that it opens at, in steps a second.")

    _esm = read("pictures.js", "player.js")
    _stylesheets = [read("player.css")]  # noqa: RUF012

    def load(self, status: Status, blank: Picture, scales: Picture, frames: list[Picture]) -> None:
        """Hand over a run's frames from step 0, replacing any that the player has."""
        self.reel = pack(status._asdict() | {"blank": blank, "scales": scales, "frames": frames}, np.float32)
