"""The menu of lenses, and the board's picture for one that looks at the finished fit."""

import asyncio
from collections.abc import Callable

from dashboard.irl.reward.lenses import LENSES
from dashboard.irl.reward.plots.board import RewardPlots
from dashboard.irl.reward.state import FIT_INPUTS, RewardState
from dashboard.runtime.jobs import Interest, Job
from dashboard.runtime.refresher import Refresher
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.caption import Caption
from dashboard.ui.components.player import Player

CARD = """
:host { position: absolute; inset: 0 0 auto; pointer-events: none; z-index: 2; --in-picture: no; }
section { padding: 6px 8px; background: #14181fe8; color: white; }
table { width: 100%; text-align: left; border-spacing: 0; }
th { padding-right: 6px; font-weight: normal; color: #b9c0cc; }
"""


class LensView:
    """Works out the chosen lens's look. `words` are what to say about it, and `on_words` is called when they change."""

    def __init__(
        self, lab: RewardState, bind: Bindings, plots: RewardPlots, player: Player, on_words: Callable[[], None]
    ) -> None:
        self._lab = lab
        self._plots = plots
        self._player = player
        self._on_words = on_words
        self._refresher = Refresher(self._refresh)
        self._loaded = object()  # the run and the overlays whose frames the player has
        self._said = ""
        self.card = Caption(size=14, stylesheets=[CARD])
        slider = controls.slider(bind, "shaping")
        self._slider = layout.box(slider, flex="1 1 130px", max_width="240px", padding="0 10px")
        self.controls = [layout.hideable("lens", controls.select(bind, "lens", 250)), self._slider]
        bind.watch(self._refresher.request, "shaping", "focus")
        bind.follow(self._reset, "lens", *FIT_INPUTS)

    @property
    def words(self) -> str:
        return LENSES[self._lab.lens].words or self._said

    def follow(self) -> None:
        """Call once the player has all of the present run."""
        self._loaded = self._wanted
        self._refresher.start()

    @property
    def _wanted(self) -> object:
        return self._lab.run, self._lab.shown_overlays

    def _reset(self) -> None:
        self._slider.visible = LENSES[self._lab.lens].takes_amount
        self.card.html = ""
        self._loaded = None
        self._said = "Working that out…" if LENSES[self._lab.lens].look else ""

    async def _refresh(self) -> None:
        lab = self._lab
        loaded = self._loaded
        look_at = LENSES[self._lab.lens].look
        if not (look_at and loaded == self._wanted and lab.run.result):
            return
        subject = lab.subject
        overlays = lab.shown_overlays
        try:
            look = await asyncio.wrap_future(Job(lambda _pause: look_at(subject), Interest()).future)
        except ValueError as error:
            look = None
            self._said = f"That cannot be shown here. {error}"
        if look and loaded == self._wanted:
            self._player.hold(self._plots.still(subject.case, look, overlays))
            self._said = look.words
            self.card.html = look.card and f"<section>{look.card}</section>"
        self._on_words()
