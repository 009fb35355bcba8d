"""The Compare lab's boards, and the chart of its sweep."""

import asyncio
from functools import partial
from html import escape

import pandas as pd
import panel as pn

from dashboard.irl.board_case import BoardCase
from dashboard.irl.catalogue import METHODS, WORLDS
from dashboard.irl.compare.plots import SweepPlot
from dashboard.irl.compare.state import FIT_INPUTS, CompareState
from dashboard.irl.compare.sweep import COUNTS, RIVALS, Sweep
from dashboard.irl.plots.heat import HeatPlot
from dashboard.irl.run import Run
from dashboard.runtime.jobs import computed
from dashboard.runtime.refresher import Refresher
from dashboard.ui import controls, figures, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.caption import Caption
from dashboard.ui.components.screen import Screen
from dashboard.ui.figures import Picture
from dashboard.ui.layout import box, heading, row, titled
from model.arrays import Floats

TRUTH = "True reward"
POLL = 0.25  # seconds
ABOUT = (
    "DGP-IRL blends deep starts with simpler models, in the shares shown. Regret is the true value lost by acting on "
    "a learned reward: 0 is optimal and 1 is no better than knowing nothing. "
    "A sweep fits each method in several worlds, and scores each "
    "fit in three more. Bands are ± one standard error."
)


class CompareView:
    """Builds `layout`, and shows the fits and the sweep as they arrive."""

    def __init__(self, lab: CompareState) -> None:
        self._lab = lab
        self._chart = SweepPlot(RIVALS, COUNTS)
        self._bind = Bindings(lab)
        self._boards = {name: HeatPlot(name) for name in (TRUTH, *RIVALS)}
        self._captions = {name: Caption(size=14) for name in self._boards}
        self._notice = layout.Notice()
        self._progress = Caption(size=14)
        self._refresher = Refresher(self._follow)
        plots = [figure for board in self._boards.values() for figure in (board.figure, board.colours.bar)]
        self._screen = Screen([*plots, self._chart.figure], self._refresher.start)
        self._back = controls.button("Back to the paths", lambda: lab.edit({"elsewhere": 0}))
        self._start = controls.button("Run sweep", lab.start_sweep, "contained")
        self._cancel = controls.button("Cancel", lab.cancel_sweep)
        self._chart_title = Caption()
        self._grid = box(*map(self._panel, self._boards), display="grid", gap="0 16px", width="100%")
        self.layout = self._arrange()
        self._bind.watch(self._refresher.request, *FIT_INPUTS, "elsewhere", "sweeps")

    def _panel(self, name: str) -> pn.Column:
        board = self._boards[name]
        picture = box(layout.plot(board.figure, aspect_ratio="var(--aspect, 1)"), self._captions[name], width="100%")
        return titled(heading(f"<b>{name}</b>"), picture, board.colours.bar)

    def _arrange(self) -> pn.Column:
        lab = self._lab
        bind = self._bind
        toolbar = row(
            controls.select(bind, "world", 210),
            box(controls.slider(bind, "expert_paths"), flex="1 1 150px"),
            box(controls.slider(bind, "size"), flex="1 1 110px"),
            controls.button("New world", lab.new_world),
            controls.button("Transfer to a new world", lab.transfer, "contained"),
            self._back,
            layout.hideable("tools", controls.undo_buttons(bind)),
            gap="4px 20px",
        )
        side = box(
            row(self._start, self._cancel, box(controls.slider(bind, "n_seeds"), flex="1 1 100px"), gap="12px"),
            self._progress,
            heading(ABOUT, size=13),
            flex="1 1 320px",
            gap="6px",
        )
        chart = layout.plot(self._chart.figure, height="clamp(180px, 100vh - 584px, 400px)")
        titled_chart = box(self._chart_title, chart, flex="2 1 440px", **layout.IN_PICTURE)
        sweep = row(titled_chart, side, gap="8px 24px", align_items="start", margin_top="4px")
        return layout.lab_frame(bind, toolbar, self._notice, self._grid, sweep, self._screen)

    async def _follow(self) -> None:
        """Show fits and the sweep's rows as they arrive, until all have or something changes."""
        lab = self._lab
        case = lab.case
        runs = lab.runs
        sweep = lab.sweep
        shown = None
        self._show_setting(case)
        self._chart_title.html = f"<b>Sweep</b>: {escape(sweep.label) if sweep else 'none yet'}"
        while not self._refresher.stale:
            running = lab.running_sweep
            ended = [run.future.done() for run in runs.values()]
            progress = ended, running and len(running.rows)
            if shown != progress:
                shown = progress
                picture, verdicts = await computed(partial(self._draw, case, runs, lab.table))
                self._screen.project(picture)
                if lab.sweeps:
                    lab.param.trigger("revision")  # so that the page stores the new rows
            for name, caption in self._captions.items():
                caption.html = verdicts.get(name) or _waiting(runs[name])
            self._start.disabled = running is not None
            self._cancel.disabled = running is None
            self._progress.html = _sweep_status(running or sweep, is_running=running is not None)
            if all(ended) and not running:
                return
            await asyncio.sleep(POLL)

    def _show_setting(self, case: BoardCase) -> None:
        lab = self._lab
        rows, columns = case.grid.shape
        narrowest = "max(160px, 22%)" if rows == columns else "max(300px, 45%)"
        shape = {
            "--aspect": str(columns / rows),
            "grid-template-columns": f"repeat(auto-fit, minmax({narrowest}, 1fr))",
        }
        self._grid.styles = self._grid.styles | shape
        self._back.disabled = not lab.elsewhere
        moved = f"New world {lab.elsewhere}, under the same rule. No method has seen it: each applies what it learned."
        self._notice.say(moved if lab.elsewhere else f"{WORLDS[lab.world].about} White dots are the expert's paths.")

    def _draw(self, case: BoardCase, runs: dict[str, Run], table: pd.DataFrame) -> tuple[Picture, dict[str, str]]:
        """The picture of the boards and the chart, and the caption of each board that has a reward."""
        assert case.world
        rewards = {name: run.result.reward_for(case.task.features) for name, run in runs.items() if run.result}
        rewards[TRUTH] = case.world.reward
        picture = self._chart.picture(table)
        for name, board in self._boards.items():
            picture |= board.backdrop(case) | board.blank()
            if name in rewards:
                picture |= board.colours.set(*figures.extent(rewards[name])) | board.heat(case.grid, rewards[name])
        verdicts = {name: _verdict(case, reward) for name, reward in rewards.items()}
        for name, run in runs.items():
            if METHODS[name].is_deep and name in verdicts and run.result:
                verdicts[name] += f" <small>({run.result.mixture})</small>"
        return picture, verdicts


def _verdict(case: BoardCase, reward: Floats) -> str:
    assert case.world
    scores = case.world.scores(reward)
    speeding = f", speeding near police {scores['speeding']:.1%} of the time" if "speeding" in scores else ""
    return f"Regret <b>{scores['regret']:.3f}</b>{speeding}"


def _waiting(run: Run) -> str:
    if run.future.done() and (error := run.future.exception()):
        return escape(f"The fit failed. {error}")
    race = run.race
    return layout.progress("Fitting…", race.share if race else 0)


def _sweep_status(sweep: Sweep | None, is_running: bool) -> str:
    if sweep is None:
        return "How many paths does each method need? Run a sweep to see."
    count = f"{len(sweep.rows)} of {len(sweep.trials)} fits"
    errors = [row["error"] for row in sweep.rows if row["error"]]
    failed = f" {len(errors)} failed, and are left out: {errors[0]}" if errors else ""
    if is_running:
        return layout.progress(f"{sweep.label}: {count}.{failed}", len(sweep.rows) / len(sweep.trials))
    if len(sweep.rows) < len(sweep.trials):
        return escape(f"Cancelled after {count}. Run sweep carries on from there.{failed}")
    return escape(f"Finished {count}.{failed}")
