"""The Reward lab in a simulated world, where a fit can be held against the truth."""

from html import escape

import panel as pn
from panel.viewable import Viewable

from dashboard.irl.catalogue import METHODS, WORLDS
from dashboard.irl.reward.plots.world import WorldPlots
from dashboard.irl.reward.state import PATH_TOOLS, RewardState
from dashboard.irl.reward.views.board import HINTS, BoardStage
from dashboard.irl.run import Run
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.caption import Caption
from dashboard.ui.layout import box, heading, hideable, row, titled

CHART = {"height": "clamp(150px, 100vh - 620px, 300px)"}
APART = {"margin_left": "16px"}
LATENT_TITLES = {
    "deep": "<b>Latent layer D</b>, over the learned reward",
    "ridge": "<b>Latent layer D</b>: only left to right counts",
}


class WorldStage(BoardStage):
    """The learned reward beside the true one, the features beside the latent layer, and the scores."""

    def __init__(self, lab: RewardState, bind: Bindings, notice: layout.Notice) -> None:
        super().__init__(lab, bind, notice, plots := WorldPlots())
        self.hints = HINTS | {
            "path": f"{WORLDS[lab.world].about} White dots are the paths. Drag on the board to add your own.",
            "trips": f"{WORLDS[lab.world].about} White dots are the paths. Draw your own, and pink forecasts it.",
            "rollout": f"{WORLDS[lab.world].about} Click a cell to see where the learned policy goes from there.",
            "erase": "Drag across a path of your own to erase it. The slider sets how many the expert gives.",
        }
        self._title = heading()
        self._latent_title = Caption()
        self._verdict = Caption(size=14)
        toolbar = row(
            self._tools(PATH_TOOLS),
            hideable("overlays", self._overlays),
            *self._lens.controls,
            hideable("settings", box(controls.slider(bind, "expert_paths"), flex="1 1 130px", **APART)),
            hideable("settings", box(controls.slider(bind, "size"), flex="1 1 90px", **APART)),
            hideable("settings", controls.button("New world", lab.new_world)),
            gap="4px 8px",
        )
        rows, columns = lab.grid.shape
        aspect = {"aspect_ratio": "var(--aspect, 1)"}
        is_wide = columns > rows
        share = "30%" if is_wide else "45%"  # a wide world's other plots all go in one row
        self._rewards = _pair(
            titled(self._title, layout.plot(plots.board.figure, self._board, **aspect), plots.board.colours.bar),
            titled(heading("<b>True reward</b>"), layout.plot(plots.truth.figure, **aspect), plots.truth.colours.bar),
            basis="100%" if is_wide else "45%",
        )
        layout.on_phone(self._rewards, grid_template_columns="100%", gap="0")  # large enough to draw on
        spaces = _pair(
            _square(heading("<b>Input space</b>, by true reward"), plots.inputs.figure, self._lens.card),
            _square(self._latent_title, plots.latent.figure),
            basis=share,
        )
        scores = _pair(
            titled(heading("<b>Regret</b>: 0 is optimal"), layout.plot(plots.regret.figure, **CHART)),
            titled(heading("<b>Feature relevance</b>"), layout.plot(plots.relevance.figure, **CHART)),
            basis="35%" if is_wide else share,
        )
        terms = titled(heading("<b>The objective</b>: change since step 0"), layout.plot(plots.terms.figure, **CHART))
        self._player.styles = self._player.styles | {"flex": "1 1 440px", "width": "auto"}
        figures = row(self._rewards, spaces, scores, _pair(terms, basis=share), gap="2px 16px", align_items="start")
        self._open(
            row(toolbar, self._player, box(self._verdict, flex="1 1 440px"), figures, self._screen, gap="0 16px")
        )

    def _describe(self, run: Run) -> None:
        title = "Learned reward" if self._lab.shown_overlays.heat == "reward" else self._quantity
        self._title.object = f"<b>{title}</b>"
        rows, columns = self._lab.grid.shape
        self._rewards.styles = self._rewards.styles | {"--aspect": str(columns / rows)}
        fit = run.result
        race = run.race
        self._verdict.html = layout.progress(race.words, race.share) if race else escape(run.verdict)
        expected_kind = "deep" if METHODS[run.method].is_deep else ""
        kind = fit.winner.kind if fit else expected_kind
        self._latent_title.html = LATENT_TITLES.get(kind, f"<b>No latent layer</b> in {run.method}")


def _square(title: Viewable, figure: object, *overlays: Viewable) -> pn.Column:
    return box(
        row(title, min_height="36px", **layout.IN_PICTURE),
        layout.plot(figure, *overlays, aspect_ratio="1"),
        width="100%",
    )


def _pair(*panels: pn.Column, basis: str = "45%") -> pn.Column:
    """Side by side at any width."""
    columns = f"repeat({len(panels)}, minmax(0, 1fr))"
    return box(*panels, display="grid", grid_template_columns=columns, gap="16px", flex=f"1 1 max({basis}, 400px)")
