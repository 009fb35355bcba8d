"""The Compare page: three methods on the same demonstrations, in the world that they learned in and in others."""

import asyncio
from html import escape

import panel as pn

from dashboard.irl.case import Scene
from dashboard.irl.catalogue import WORLDS
from dashboard.irl.compare.plots import SweepPlot
from dashboard.irl.compare.state import COUNTS, RIVALS, CompareState
from dashboard.irl.compare.sweep import Sweep
from dashboard.irl.plots.heat import HeatPlot
from dashboard.irl.run import Run
from dashboard.runtime.refresher import Refresher
from dashboard.ui import figures as style
from dashboard.ui import layout
from dashboard.ui.components.caption import Caption
from dashboard.ui.components.screen import Screen
from dashboard.ui.figures import Picture
from dashboard.ui.layout import box, heading, row, titled
from model.arrays import Floats

TRUTH, POLL = "True reward", 0.25  # seconds
ABOUT = (
    "DGP-IRL blends deep starts with simpler models, in the shares shown. Regret is the true value lost by acting on "
    "a learned reward: 0 is optimal and 1 is random. A sweep fits each method in several worlds, and scores each "
    "fit in three more. Bands are ± one standard error."
)


class CompareLab(CompareState, layout.Lab):
    """Display it, and read `fits` and `table`."""

    def __panel__(self) -> pn.Column:
        return CompareView(self).layout


class CompareView:
    def __init__(self, lab: CompareState) -> None:
        self._lab, self._chart = lab, SweepPlot(RIVALS, COUNTS)
        self._boards = {name: HeatPlot(name) for name in (TRUTH, *RIVALS)}
        self._captions = {name: Caption(size=14) for name in self._boards}
        self._notice, self._progress, self._refresher = layout.Notice(), Caption(size=14), Refresher(self._follow)
        figures = [figure for board in self._boards.values() for figure in (board.figure, board.colours.bar)]
        self._screen = Screen([*figures, self._chart.figure], self._refresher.start)
        self._back = layout.button("Back to the paths", lambda: lab.param.update(elsewhere=0))
        self._start, self._cancel = (
            layout.button("Run sweep", lab.start_sweep, "contained"),
            layout.button("Cancel", lab.cancel_sweep),
        )
        self._grid = box(*map(self._panel, self._boards), display="grid", gap="0 16px", width="100%")
        self.layout = self._arrange()
        lab.param.watch(self._refresher.request, ["runs", "elsewhere", "sweep"])

    def _panel(self, name: str) -> pn.Column:
        board = self._boards[name]
        picture = box(layout.plot(board.figure, aspect_ratio="var(--aspect, 1)"), self._captions[name], width="100%")
        return titled(heading(f"<b>{name}</b>"), picture, board.colours.bar)

    def _arrange(self) -> pn.Column:
        lab = self._lab
        toolbar = row(
            layout.select(lab.param.world, 210),
            layout.slider(lab.param.expert_paths, "Expert paths", flex="1 1 150px"),
            layout.slider(lab.param.size, "Size", flex="1 1 110px"),
            layout.button("New world", lab.new_world),
            layout.button("Transfer to a new world", lab.transfer, "contained"),
            self._back,
            gap="4px 20px",
        )
        controls = box(
            row(self._start, self._cancel, layout.slider(lab.param.n_seeds, "Seeds", flex="1 1 100px"), gap="12px"),
            self._progress,
            heading(ABOUT, size=13),
            flex="1 1 320px",
            gap="6px",
        )
        chart = layout.plot(
            self._chart.figure, height="clamp(230px, 100vh - 540px, 400px)", flex="2 1 440px", width="auto"
        )
        sweep = row(chart, controls, gap="8px 24px", align_items="start", margin_top="4px")
        return layout.lab_frame(toolbar, self._notice, self._grid, sweep, self._screen)

    async def _follow(self) -> None:
        """Show fits and the sweep's rows as they arrive, until all have or something changes."""
        lab, scene, shown = self._lab, self._lab.scene, None
        runs, sweep = lab.runs, lab.sweep
        self._show_setting(scene)
        while not self._refresher.stale:
            ended, rows = [run.future.done() for run in runs.values()] + [sweep.future.done()], len(sweep.rows)
            if shown != (ended, rows):
                shown, (picture, verdicts) = (ended, rows), await asyncio.to_thread(self._draw, scene, runs, sweep)
                self._screen.project(picture)
            for name, caption in self._captions.items():
                caption.html = verdicts.get(name) or _waiting(runs[name])
            self._start.disabled, self._cancel.disabled = not ended[-1], ended[-1]
            self._progress.html = _sweep_status(sweep, ended[-1])
            if all(ended):
                return
            await asyncio.sleep(POLL)

    def _show_setting(self, scene: Scene) -> None:
        lab, (rows, columns) = self._lab, scene.grid.shape
        narrowest = "max(200px, 22%)" if rows == columns else "max(300px, 45%)"
        shape = {
            "--aspect": str(columns / rows),
            "grid-template-columns": f"repeat(auto-fit, minmax({narrowest}, 1fr))",
        }
        self._grid.styles, self._back.disabled = self._grid.styles | shape, not lab.elsewhere
        moved = f"New world {lab.elsewhere}, under the same rule. No method has seen it: each applies what it learned."
        self._notice.say(moved if lab.elsewhere else f"{WORLDS[lab.world].about} White dots are the expert's paths.")

    def _draw(self, scene: Scene, runs: dict[str, Run], sweep: Sweep) -> tuple[Picture, dict[str, str]]:
        assert scene.world
        rewards = {name: run.result.reward_for(scene.task.features) for name, run in runs.items() if run.result}
        rewards[TRUTH], picture = scene.world.reward, self._chart.picture(sweep.table)
        for name, board in self._boards.items():
            picture |= board.scene(scene) | board.blank()
            if name in rewards:
                picture |= board.colours.set(*style.extent(rewards[name])) | board.heat(scene.grid, rewards[name])
        verdicts = {name: _verdict(scene, reward) for name, reward in rewards.items()}
        if "DGP-IRL" in verdicts and (blend := runs["DGP-IRL"].result):
            verdicts["DGP-IRL"] += f" <small>({blend.mixture})</small>"
        return picture, verdicts


def _verdict(scene: Scene, reward: Floats) -> str:
    assert scene.world
    scores = scene.world.scores(reward)
    speeding = f", speeding near police {scores['speeding']:.1%} of the time" if "speeding" in scores else ""
    return f"Regret <b>{scores['regret']:.3f}</b>{speeding}"


def _waiting(run: Run) -> str:
    if run.future.done() and (error := run.future.exception()):
        return escape(f"The fit failed. {error}")
    return layout.progress("Fitting…", run.race[1] if run.race else 0)


def _sweep_status(sweep: Sweep, ended: bool) -> str:
    done, total = len(sweep.rows), len(sweep.trials)
    errors = [row["error"] for row in sweep.rows if row["error"]]
    failed = f" {len(errors)} failed, and are left out: {errors[0]}" if errors else ""
    if not total:
        return "How many paths does each method need? Run a sweep to see."
    if not ended:
        return layout.progress(f"{done} of {total} fits.{failed}", done / total)
    return escape(f"{'Finished' if done == total else 'Cancelled after'} {done} of {total} fits.{failed}")
