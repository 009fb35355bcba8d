"""The Reward lab on a task that the user brought."""

import asyncio
import re
from html import escape

import panel_material_ui as pmui

from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.place import Place
from dashboard.irl.reward.plots.task import TaskPlots
from dashboard.irl.reward.state import RewardState
from dashboard.irl.reward.views.routes import RoutesView
from dashboard.irl.reward.views.stage import Stage
from dashboard.irl.run import Run
from dashboard.runtime.jobs import Job
from dashboard.runtime.refresher import Refresher
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.caption import Caption
from dashboard.ui.layout import box, heading, row, titled
from model import irl


class TaskStage(Stage):
    """The user's states beside the latent layer, with a check of the fit on held-out paths."""

    def __init__(self, lab: RewardState, bind: Bindings, notice: layout.Notice) -> None:
        super().__init__(lab, bind, notice, plots := TaskPlots())
        self._task_plots = plots
        self._verdict = Caption(size=14)
        self._title = heading()
        self._routes = RoutesView(lab, plots, self._show_words)
        square = {"width": "min(100%, var(--stage))", "aspect_ratio": "1"}
        states, latent = (layout.plot(figure, **square) for figure in (plots.states, plots.latent.figure))
        pair = row(
            titled(self._title, states, plots.latent.colours.bar, flex="1 1 300px"),
            box(
                row(heading("<b>Latent layer D</b>, or else the features"), min_height="36px", **layout.IN_PICTURE),
                latent,
                flex="1 1 300px",
            ),
            gap="8px 20px",
            align_items="start",
        )
        side = box(
            titled(
                heading("<b>The objective</b>: change since step 0"), layout.plot(plots.terms.figure, height="300px")
            ),
            titled(
                heading("<b>Feature relevance</b> (if learned)"), layout.plot(plots.relevance.figure, height="180px")
            ),
            self._verdict,
            flex="1 1 270px",
        )
        self._check = layout.Notice(size=14)
        self._checker = Refresher(self._run_check)
        self._checked: Run | None = None
        undo = layout.hideable("tools", controls.undo_buttons(bind))
        edits = row(undo, self._edges_field(), box(self._check, flex="1 1 300px"), gap="0 12px")
        main = box(edits, pair, self._player, self._screen, self._routes.screen, flex="1000 1 640px", gap="6px")
        self._open(row(main, side, gap="12px 24px", align_items="start", __stage="max(280px, 100vh - 350px)"))
        bind.watch(self._set_backdrop, "place")

    def _edges_field(self) -> pmui.TextInput:
        lab = self._lab
        field = pmui.TextInput(label="Picture’s left, right, bottom, top", width=300, **controls.MENU)

        def show() -> None:
            field.visible = lab.place is not None
            field.value = " ".join(map(str, lab.place.rounded_extent)) if lab.place else ""

        def set_in_lab() -> None:
            assert lab.place
            try:
                edges = [float(word) for word in re.split(r"[,;\s]+", field.value.strip())]
            except ValueError:
                edges = []
            try:
                lab.edit({"place": Place.of(lab.place.jpeg, edges)})
            except ValueError as error:
                lab.complaint = str(error)

        self._bind.tie([field], show, set_in_lab, ["place"])
        return field

    def _set_backdrop(self) -> None:
        own = self._lab.case
        if isinstance(own, OwnTask | OwnNetwork):
            self._screen.project(self._task_plots.backdrop(own, self._lab.place))
            self._routes.follow()

    def _hint(self) -> str:
        own = self._lab.case
        if isinstance(own, OwnNetwork):
            return f"Links: {len(own.walls):,}. Trips: {len(own.demos):,}. {self._routes.words}"
        assert isinstance(own, OwnTask)
        words = f"States: {len(own.walls):,}. Demonstrations: {len(own.demos):,}, each a line from a circle to a star."
        if len(own.shown) < len(own.walls):
            words += f" {len(own.shown):,} of the states are drawn."
        if own.task.features.ndim == 3:
            words += " Rewards are averaged over actions."
        return f"{words} {self._routes.words}" if own.has_trips else words

    def _loaded(self) -> None:
        self._routes.follow()
        self._checker.start()

    async def _run_check(self) -> None:
        """A fit can converge and yet explain nothing, so it is tried on paths that it has not seen."""
        run = self._lab.run
        interest = self._lab.interest
        fit = run.result
        if not self._is_shown or fit is None or run is self._checked:
            return
        job = Job(lambda pause: irl.check_fit(fit, on_step=lambda _step: pause()), interest)
        try:
            check = await asyncio.wrap_future(job.future)
        except ValueError as error:
            check = irl.Check(obstacle=str(error))
        if check and not interest.has_lapsed:
            self._checked = run
            if check.explains_little:
                self._check.say(warning=check.sentence)
            else:
                self._check.say(check.sentence)

    def _describe(self, run: Run) -> None:
        self._title.object = f"<b>Reward</b> of each {'link' if isinstance(run.case, OwnNetwork) else 'state'}"
        if run is not self._checked:
            self._checked = None
            self._check.say("" if run.case.is_empty else "The reward will be checked on paths that it has not seen…")
        race = run.race
        self._verdict.html = layout.progress(race.words, race.share) if race else escape(run.verdict)
