"""The Reward lab on a map that one draws oneself."""

from dashboard.irl.catalogue import METHODS
from dashboard.irl.reward.plots.board import MapPlots
from dashboard.irl.reward.state import RewardState
from dashboard.irl.reward.views.board import BoardStage
from dashboard.irl.run import Run
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.number_field import NumberField
from dashboard.ui.layout import box, heading, row, titled


class MapStage(BoardStage):
    """The board beside its warped grid, with the objective and the map's settings at the side."""

    def __init__(self, lab: RewardState, bind: Bindings, notice: layout.Notice) -> None:
        super().__init__(lab, bind, notice, plots := MapPlots())
        self._title = heading()
        self._latent_title = heading()
        self._about = heading(size=12)
        self._sliders = [controls.slider(bind, name, explained=True) for name in ("slip", "discount")]
        shape = {"width": "min(100%, var(--stage) * var(--aspect, 1))", "aspect_ratio": "var(--aspect, 1)"}
        board = layout.plot(plots.board.figure, self._board, **shape)
        warp = layout.plot(plots.latent.figure, self._lens.card, width="min(100%, var(--stage))", aspect_ratio="1")
        pair = row(
            titled(self._title, board, plots.board.colours.bar, flex="1 1 300px"),
            titled(self._latent_title, warp, plots.latent.colours.bar, flex="1 1 300px"),
            gap="8px 20px",
            align_items="start",
        )
        side = box(
            layout.plot_title("<b>The objective</b>: change since step 0"),
            layout.plot(plots.terms.figure, height="clamp(250px, 100vh - 520px, 400px)"),
            layout.hideable("notes", self._about),
            layout.group("overlays", heading("<b>Show on the board</b>"), self._overlays),
            layout.group(
                "settings",
                heading("<b>The map</b>"),
                row(self._side_input("rows"), self._side_input("columns"), gap="4px 12px", margin="4px 0"),
                *self._sliders,
            ),
            flex="1 1 270px",
            gap="6px",
        )
        toolbar = row(self._tools(lab.param.tool.objects), *self._lens.controls, gap="4px 8px")
        main = box(toolbar, pair, self._player, self._screen, flex="1000 1 640px", gap="6px")
        self._open(row(main, side, gap="12px 24px", align_items="start", __stage="max(280px, 100vh - 278px)"))

    def _describe(self, run: Run) -> None:
        self._title.object = f"<b>{self._quantity}</b> of each cell"
        is_deep = METHODS[run.method].is_deep
        self._latent_title.object = (
            "<b>Latent layer D</b>: the grid, warped" if is_deep else "<b>No latent layer</b>: the grid as it is"
        )
        self._about.object = METHODS[run.method].about
        for slider in self._sliders:
            slider.disabled = self._lab.trips  # slip and discount play no part in trips

    def _side_input(self, name: str) -> NumberField:
        lab = self._lab
        fewest, most = lab.param[name].bounds

        def submit(typed: str) -> None:
            if typed.isdecimal() and fewest <= int(typed) <= most:
                lab.edit({name: int(typed)})
            else:
                lab.complaint = f"A board has {fewest} to {most} {name}, so it keeps the {field.value} that it had."

        field = NumberField(name.capitalize(), (fewest, most), submit)
        self._bind.follow(lambda: field.param.update(value=lab.scene[name]), name)
        return field
