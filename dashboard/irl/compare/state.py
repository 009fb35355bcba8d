"""The Compare lab's state: three fits to one set of demonstrations, where they are shown, and the sweeps."""

from collections.abc import Collection, Mapping
from functools import cache, partial
from typing import Any, cast

import pandas as pd
import param

from dashboard.irl import catalogue
from dashboard.irl.board_case import BoardCase
from dashboard.irl.catalogue import WORLDS
from dashboard.irl.compare.sweep import RIVALS, Sweep
from dashboard.irl.run import Run, RunSlot
from dashboard.state import LabState, Scene, content_parameter
from model import irl
from model.irl.sweeps import DERIVED_SEEDS, as_table

FIT_INPUTS = ("world", "size", "seed", "expert_paths")


class CompareState(LabState):
    """A simulated world, a run of each method in it, and a sweep for each world and size."""

    settings = (*FIT_INPUTS, "elsewhere", "n_seeds")
    content = ("sweeps",)

    world: param.Selector[str] = param.Selector(objects=list(WORLDS))
    size = catalogue.size_parameter()
    seed = catalogue.seed_parameter()
    expert_paths = catalogue.expert_paths_parameter(fewest=1)
    elsewhere = param.Integer(0, bounds=(0, 2**31), doc="Which new world is shown. 0 is the one with the paths.")
    n_seeds = param.Integer(5, bounds=(2, 20), label="Seeds", doc="How many worlds the next sweep averages over.")
    sweeps: Mapping[tuple[str, int], Sweep] = content_parameter({}, "The last of each world and size.")

    def __init__(self, **params: Any) -> None:
        self._slots = {method: RunSlot() for method in reversed(RIVALS)}  # quickest first
        self._started: Sweep | None = None
        super().__init__(**params)

    def new_world(self) -> None:
        """Fit afresh, in the world of the next seed."""
        self.seed += 1

    def transfer(self) -> None:
        """Show what the same fits make of another world, which has the same rule and no demonstrations."""
        self.elsewhere += 1

    def start_sweep(self) -> None:
        """Start scoring each method over `n_seeds` worlds and several numbers of paths, in the background.

        The sweep carries on from the rows that this world and size already have, and cancels any other that is running.
        `table` has its rows so far.
        """
        self.cancel_sweep()
        self._started = Sweep(self.world, self.size, self.n_seeds, self.sweep.known if self.sweep else ())
        self._started.start()
        self.edit({"sweeps": {**self.sweeps, (self.world, self.size): self._started}})

    def cancel_sweep(self) -> None:
        """Stop the running sweep, if any. Its rows so far are kept."""
        if self._started:
            self._started.cancel()

    @property
    def runs(self) -> dict[str, Run]:
        """Each method's run. They start when they are first asked for."""
        recipe = tuple(self.scene[name] for name in FIT_INPUTS)
        make_case = cache(partial(catalogue.simulated, *recipe))
        return {method: slot.run(recipe, make_case, method, self.seed) for method, slot in self._slots.items()}

    @property
    def fits(self) -> dict[str, irl.Fit | None]:
        """Each method's fit, by name. Reading this waits until all have finished."""
        runs = self.runs
        return {method: runs[method].future.result() for method in RIVALS}

    @property
    def shown_seed(self) -> int:
        """The seed of the world on screen."""
        return DERIVED_SEEDS + self.seed + self.elsewhere if self.elsewhere else self.seed

    @property
    def case(self) -> BoardCase:
        """The world on screen."""
        if not self.elsewhere:
            return cast(BoardCase, self.runs[RIVALS[0]].case)
        return catalogue.simulated(self.world, self.size, self.shown_seed, 0)

    @property
    def sweep(self) -> Sweep | None:
        """The sweep for the world and size on screen, if there is one."""
        return self.sweeps.get((self.world, self.size))

    @property
    def running_sweep(self) -> Sweep | None:
        """The sweep under way, if any. It runs on when another world or size is chosen."""
        return self._started if self._started and self._started.is_running else None

    @property
    def table(self) -> pd.DataFrame:
        """The sweep's rows so far."""
        return self.sweep.table if self.sweep else as_table([])

    @classmethod
    def _completed(cls, scene: dict[str, Any], named: Collection[str]) -> Scene:
        if "elsewhere" not in named and any(name in named for name in FIT_INPUTS):
            scene["elsewhere"] = 0
        return scene

    def _follow_scene(self) -> None:
        if self._started not in self.sweeps.values():  # the sweep was undone, or replaced by a file's
            self.cancel_sweep()
