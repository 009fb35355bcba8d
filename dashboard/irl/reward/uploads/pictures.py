"""From a user's picture to the ground under their own task."""

from functools import partial

import numpy as np

from dashboard.drafts import Draft
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.place import Place
from dashboard.irl.reward.state import RewardState
from dashboard.irl.reward.uploads.kinds import Own
from model.arrays import Floats


def interpret(lab: RewardState, draft: Draft, present: Own) -> None:
    """Fill in the draft of a picture. Without the option `extent`, it is stretched over the states."""
    if unknown := set(draft.options) - {"extent"}:
        raise TypeError(f"A picture of the place takes only extent, not {unknown.pop()!r}.")
    extent = draft.options.get("extent", _extent_of(present))
    draft.summary = "The picture lies under your paths. To line it up, type where its edges are, above the plot."
    draft.apply = partial(lab.edit, {"place": Place.read(draft.file.content, extent)})


def _extent_of(present: Own) -> Floats:
    """Left, right, bottom and top."""
    low = present.coordinates.min(0)
    high = present.coordinates.max(0)
    margin = np.where(high == low, 0.5, 0.0)  # states in a line still need some area
    if isinstance(present, OwnTask) and present.grid:
        margin = present.cell_size / 2
    return np.column_stack([low - margin, high + margin]).ravel()
