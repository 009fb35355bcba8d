"""How much each feature matters to the learned reward, as bars."""

from collections.abc import Iterator, Sequence

import numpy as np
from bokeh.models import Range1d

from dashboard.ui import figures, palette
from dashboard.ui.figures import Picture, columns, source
from model.arrays import Floats
from model.irl.fitting.fit import shares

MOST_BARS = 9


class RelevancePlot:
    """A bar for each of the features that matter most in the end. The bars keep their places along the steps."""

    def __init__(self) -> None:
        self.figure = plot = figures.bare_figure(
            name="relevance", x_range=Range1d(-1.6, 1.6), y_range=Range1d(MOST_BARS - 0.5, -0.5)
        )
        self._bars = source("y", "name", "length", "share")
        plot.hbar("y", 0.7, "length", source=self._bars, color=palette.GREEN)
        text = {"source": self._bars, "text_baseline": "middle", "text_font_size": "12px", "color": palette.GREY}
        plot.text(-0.04, "y", "name", text_align="right", **text)
        plot.text("length", "y", "share", x_offset=4, **text)

    def frames(self, names: Sequence[str], relevances: Sequence[Floats | None]) -> Iterator[Picture]:
        """A picture for each step, from the F features' names and that step's (F,) relevances, if it has any."""
        table = np.array([shares(np.zeros(len(names)) if each is None else each) for each in relevances])
        shown = np.argsort(-table[-1], kind="stable")[:MOST_BARS]
        labels = {"y": np.arange(len(shown)), "name": [names[each] for each in shown]}
        longest = table[:, shown].max()
        for row in table[:, shown]:
            yield {self._bars: columns(length=row / (longest or 1), share=[f"{each:.0%}" for each in row], **labels)}

    def blank(self) -> Picture:
        """Clears the bars."""
        return figures.emptied(self._bars)
