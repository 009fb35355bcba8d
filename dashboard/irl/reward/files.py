"""The Reward lab's scenes, the files that it opens, and those that it offers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from dashboard.irl.catalogue import METHODS, WORLDS
from dashboard.irl.drawing import TERRAINS, Drawing, blocks
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.lenses import LENSES
from dashboard.irl.reward.plots.board import LOOK_READINGS, STEP_READINGS, MapPlots, Reel
from dashboard.irl.reward.plots.task import TaskPlots
from dashboard.irl.reward.plots.world import WorldPlots
from dashboard.irl.reward.state import MAP, MAP_SETTINGS, OWN, RewardState
from dashboard.saving import scripts
from dashboard.saving.slides import slides
from dashboard.state import Downloads, Snapshot
from model import irl


class RewardFiles(RewardState):
    lab_name, saved_content = "reward", ("drawing", "own")
    saved_settings = ("world", "method", *MAP_SETTINGS, "size", "seed", "expert_paths", "overlays")
    saved_if_changed = ("lens", "shaping", "focus", "rollout_start")
    preset_content, readings = ("paths", "walls", *TERRAINS), (*STEP_READINGS, *LOOK_READINGS)

    def snapshot(self, on_screen: bool = False) -> Snapshot:
        worlds = [self.world] if on_screen else self._histories
        drawings = {world: self._histories[world].present.describe() for world in worlds if world != OWN}
        own = self.own if self.shows_own_data or not on_screen else None
        return super().snapshot() | {"drawings": drawings, "own": own and own.describe()}

    @property
    def shows_own_data(self) -> bool:
        return self.world == OWN

    def restore(self, saved: Snapshot) -> None:
        """Undo brings each drawing back."""
        own = OwnTask.rebuild(saved["own"]) if saved.get("own") else None
        settings = self.checked(saved, {"world": [OWN] if own else []})
        drawings = {
            world: Drawing.rebuild(saved["drawings"][world]) for world in (MAP, *WORLDS) if world in saved["drawings"]
        }
        drawings.setdefault(settings["world"], Drawing())
        for world, drawing in drawings.items():
            self._histories[world].record(drawing)
        if own:
            self.param.world.objects = [MAP, *WORLDS, OWN]
        self.param.update(settings, drawing=drawings[settings["world"]], own=own or self.own, tool="path")

    def downloads(self) -> Downloads:
        return super().downloads() | {
            "Reward, policy and latent layer (CSV)": ("reward.csv", self._table),
            "Script that reproduces the fit (Python)": ("reward_fit.py", self._script),
            "The run with its player, for slides (HTML)": ("reward-run.html", self._slides),
        }

    @classmethod
    def content_of(cls, preset: Mapping[str, Any]) -> Snapshot:
        """Each path is given by waypoints."""
        terrain = {cell: kind for kind in TERRAINS for cell in blocks(preset.get(kind, ()))}
        drawing, world = Drawing(walls=frozenset(blocks(preset.get("walls", ()))), terrain=terrain), preset["world"]
        if routes := preset.get("paths"):
            shape = preset["rows"], preset["columns"]
            grid = drawing.grid(*shape) if world == MAP else WORLDS[world].build(preset["size"]).grid
            drawing = replace(drawing, paths=tuple(tuple(grid.route(*waypoints)) for waypoints in routes))
        return {"drawings": {world: drawing.describe()}}

    def _open_data(self, content: bytes) -> str:
        from dashboard.irl.reward import uploads as uploads  # pandas would slow the first screen

        if table := uploads.as_table(content):
            own, said = uploads.with_table(self._as_own(), table, self.discount)
            self._show_own(own)
            return f"{said} They are shown as {OWN}, and every drawing is kept."
        grid = uploads.read_world(content, self.slip, self.discount)
        size = f"The map has {grid.shape[0]} × {grid.shape[1]} cells."
        if drawing := uploads.as_drawing(grid):
            back = f"To get the last drawing back, undo and set the board to {self.rows} × {self.columns}."
            self.param.update(world=MAP, drawing=drawing, rows=grid.shape[0], columns=grid.shape[1])
            return f"{size} Draw paths on it, or open a table of them. {back}"
        self.set_task(grid)
        return f"{size} The board cannot hold its size or its terrains, so it is shown as {OWN}."

    def _as_own(self) -> OwnTask:
        scene = self.run.scene
        if isinstance(scene, OwnTask):
            return scene
        demos, cells = None if scene.is_empty else scene.demos, scene.grid.cells
        if not scene.world:
            return OwnTask.of(scene.grid, demos)
        places = np.column_stack([cells[:, 1], cells[-1, 0] - cells[:, 0]])
        return OwnTask.of(scene.task, demos, places, scene.world.feature_names)

    def _fitted(self) -> irl.Fit:
        if (fit := self.fit) is None:
            raise ValueError("There is no fit yet, since there are no demonstrations.")
        return fit

    def _table(self) -> bytes:
        from dashboard.saving.tables import as_csv, state_table

        fit = self._fitted()
        return as_csv(state_table(self._as_own(), fit))

    def _script(self) -> bytes:
        self._fitted()
        scene, model = self.run.scene, METHODS[self.method].code()
        if isinstance(scene, OwnTask):
            return scripts.own_task_script("reward-scene.json", model, self.seed).encode()
        world = WORLDS[self.world].code(self.size, self.seed) if scene.world else None
        return scripts.reward_script(scene, world, model).encode()

    def _slides(self) -> bytes:
        self._fitted()
        plots: Any = {MAP: MapPlots, OWN: TaskPlots}.get(self.world, WorldPlots)()
        run, panels = self.run, plots.panels(self.run.scene)
        overlays = replace(self.shown_overlays, heat="reward") if LENSES[self.lens].look else self.shown_overlays
        reel = Reel(run.scene, run.steps, overlays, done=True)
        still = plots.scene(run.scene) | plots.scales(reel)
        return slides(f"{self.method}: {self.world}", panels, still, list(plots.frames(reel)))
