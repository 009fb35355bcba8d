"""The Compare page's state: three fits to one set of demonstrations, where they are shown, and a sweep."""

from typing import Any, cast

import pandas as pd
import param

from dashboard.irl.case import Scene
from dashboard.irl.catalogue import METHODS, Simulation
from dashboard.irl.compare.sweep import Sweep
from dashboard.irl.run import Run
from dashboard.saving.tables import as_csv
from dashboard.state import Downloads
from model import irl
from model.irl.sweeps import DERIVED_SEEDS, trials

RIVALS, COUNTS = ("DGP-IRL", "GPIRL", "MaxEnt"), (2, 4, 8, 16, 32)


class CompareState(Simulation):
    lab_name, saved_settings = "compare", ("world", "size", "seed", "expert_paths", "n_seeds")

    expert_paths = param.Integer(16, bounds=(1, 64))
    elsewhere = param.Integer(0, bounds=(0, None), doc="Which new world is shown. 0 is the one with the paths.")
    n_seeds = param.Integer(5, bounds=(2, 20), doc="How many worlds a sweep averages over.")

    runs: dict[str, Run] = param.Dict({})
    sweep: Sweep = param.ClassSelector(class_=Sweep)

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._sweeps: dict[tuple[str, int], Sweep] = {}  # the last of each world and size
        self._refit()
        self._change_sweep()

    @property
    def scene(self) -> Scene:
        """The world on screen."""
        if not self.elsewhere:
            return cast(Scene, self.runs[RIVALS[0]].scene)
        world = self._builder()(seed=DERIVED_SEEDS + self.seed + self.elsewhere)
        return Scene(world.grid, world=world)

    @property
    def fits(self) -> dict[str, irl.Fit | None]:
        """Each method's fit, once all have finished."""
        return {method: self.runs[method].future.result() for method in RIVALS}

    @property
    def table(self) -> pd.DataFrame:
        """The sweep's rows so far."""
        return self.sweep.table

    def downloads(self) -> Downloads:
        return super().downloads() | {"The sweep's rows (CSV)": ("sweep.csv", lambda: as_csv(self.table))}

    def transfer(self) -> None:
        self.elsewhere += 1

    def start_sweep(self) -> None:
        self.sweep.cancel()
        methods = {method: METHODS[method].model for method in RIVALS}
        cells = trials({self.world: self._builder()}, methods, COUNTS, range(self.n_seeds))
        self.sweep = self._sweeps[self.world, self.size] = Sweep(cells)

    def cancel_sweep(self) -> None:
        self.sweep.cancel()

    @param.depends("world", "size", "seed", "expert_paths", watch=True)
    def _refit(self) -> None:
        scene, outdated = self._simulated(), self.runs
        runs = {method: Run(scene, method, self._recipe) for method in reversed(RIVALS)}  # quickest first
        for run in outdated.values():
            run.cancel()
        self.param.update(runs=runs, elsewhere=0)

    @param.depends("world", "size", watch=True)
    def _change_sweep(self) -> None:
        if self.sweep:
            self.sweep.cancel()
        self.sweep = self._sweeps.get((self.world, self.size), Sweep([]))
