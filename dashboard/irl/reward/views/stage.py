"""One world's part of the Reward lab: its plots, and a player that is kept fed with the fit."""

import asyncio
from itertools import islice
from time import perf_counter

import panel as pn

from dashboard.irl.reward.plots.reel import Plots, Reel
from dashboard.irl.reward.state import EXAMPLE, FIT_INPUTS, RewardState
from dashboard.irl.run import Run
from dashboard.runtime.jobs import Interest, ends_within, gathered
from dashboard.runtime.refresher import Refresher
from dashboard.ui import layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.player import Player, Status
from dashboard.ui.components.screen import Screen
from model import irl

GLIMPSE = 0.04  # seconds. A fit that takes longer plays its opening frames at once, on scales that are soon replaced.
GLANCE = 0.2  # seconds. Most fits end within a glance; longer ones show as they go.
# An unfinished fit's frames are made again, to new scales, when it has GROWTH times the steps or after PATIENCE.
GROWTH = 3
PATIENCE = 1.5  # seconds
OPENING_FRAMES = 6  # are sent before the rest are made
HEAD_START = 0.03  # seconds, for the browser to paint the first frame


class Stage:
    """Keeps one world's plots up with the lab. A subclass passes its layout to `_open`, and supplies the words."""

    layout: pn.Column

    def __init__(self, lab: RewardState, bind: Bindings, notice: layout.Notice, plots: Plots) -> None:
        self._lab = lab
        self._bind = bind
        self._notice = notice
        self._plots = plots
        self._world = lab.world
        self._opening_run = lab.run if lab.drawing is EXAMPLE else None
        self._playing: Run | None = None  # the run in the player
        self._playing_start = 0  # the number of the start whose steps the player holds
        self._on_board: Run | None = None  # the run whose case is drawn
        self._streamer = Refresher(self._stream)
        self._screen = Screen(plots.still_figures, self._streamer.start)
        self._player = Player(plots.figures, sizing_mode="stretch_width")

    def _open(self, arranged: pn.Column) -> None:
        """Take the finished layout, and begin to follow the lab."""
        self.layout = arranged
        self._bind.watch(self._streamer.request, *FIT_INPUTS, "overlays", "rollout_start", "lens")
        self._bind.follow(self._show_words, "revision", "complaint", "tool")
        self._show_case()

    def _describe(self, run: Run) -> None:
        """Bring the titles and captions up to date with the run."""
        raise NotImplementedError

    def _hint(self) -> str:
        """What to say above the plots when nothing is wrong."""
        raise NotImplementedError

    @property
    def _is_shown(self) -> bool:
        return self._lab.world == self._world

    def _show_case(self) -> None:
        if self._on_board is not self._lab.run and self._is_shown:
            self._on_board = self._lab.run
            self._set_backdrop()

    def _set_backdrop(self) -> None:
        self._screen.project(self._plots.backdrop(self._lab.run.case))

    def _loaded(self) -> None:
        """Called once the player has all of the present run."""

    def _say(self, problem: str) -> None:
        self._notice.say("" if problem else self._hint(), warning=problem)

    def _show_words(self) -> None:
        if self._is_shown:
            self._say(self._lab.problem)
            self._describe(self._lab.run)

    async def _stream(self) -> None:
        """Hand the present run's steps to the player, until it ends or something changes."""
        run = self._lab.run
        interest = self._lab.interest
        sent_at = perf_counter()
        n_sent = 0
        finished = asyncio.wrap_future(run.future)
        if run is not self._playing and not await ends_within(finished, GLIMPSE) and not interest.has_lapsed:
            self._glimpse(run)
        while self._is_shown and not self._streamer.stale and not interest.has_lapsed:
            await asyncio.wait([finished], timeout=GLANCE)
            done = finished.done()
            steps = run.steps
            is_overdue = perf_counter() - sent_at > PATIENCE
            growth = 1 if is_overdue else GROWTH
            has_grown = len(steps) > growth * n_sent + 1
            if not interest.has_lapsed and (done or has_grown):
                n_sent = len(steps)
                sent_at = perf_counter()
                await self._load(run, interest, steps, done)
                self._show_words()
            elif run.race:
                self._show_words()
            elif is_overdue and not n_sent:
                self._notice.say(layout.WAITING)
            self._show_case()
            if done:
                return

    def _glimpse(self, run: Run) -> None:
        """Start the player on a fit's first few steps, if it has taken them."""
        steps = run.steps
        overlays = self._lab.shown_overlays
        if not self._is_shown or len(steps) < OPENING_FRAMES or overlays.heat == "visits":
            return
        reel = Reel(run.case, steps, overlays, done=False)
        opening = list(islice(self._plots.frames(reel), OPENING_FRAMES))
        status = Status(len(steps) - 1, done=False, loop=run is self._opening_run, look="a glimpse")
        self._playing = run
        self._playing_start = steps[0].start
        self._player.load(status, self._plots.scales(reel), opening, self._plots.blank())

    async def _load(self, run: Run, interest: Interest, steps: list[irl.Step], done: bool) -> None:
        """Make frames of the steps so far, and send them to the player."""
        lab = self._lab
        plots = self._plots
        overlays = self._lab.shown_overlays
        is_race = bool(steps) and steps[0].n_starts > 1
        look = repr((overlays, len(steps)) if is_race else overlays)  # a race's reels are not on one scale
        status = Status(max(len(steps) - 1, 0), done, loop=run is self._opening_run, look=look)
        if not steps:
            self._show_case()
            self._player.load(status, {}, [], plots.blank())
            return

        reel = Reel(run.case, steps, overlays, done)
        if overlays.heat == "visits":  # its scale needs a gradient for every step
            await asyncio.to_thread(reel.heat_scale)
        scales = plots.scales(reel)
        coming = plots.frames(reel)
        opening = []
        is_upset = done and steps[0].start != self._playing_start  # the winner is not the leader that was playing
        self._playing_start = steps[0].start
        if run is not self._playing or is_upset:  # start playing at once, while the rest waits for its turn
            self._playing = run
            opening = list(islice(coming, OPENING_FRAMES))
            self._player.load(status, scales, opening, plots.blank())
            await asyncio.sleep(HEAD_START)
            self._show_case()
        rest = await gathered(coming, interest)
        if rest is not None and not interest.has_lapsed:
            self._player.load(status, scales, opening + rest, plots.blank(), is_new=False)
            if done and overlays == lab.shown_overlays:
                self._loaded()
