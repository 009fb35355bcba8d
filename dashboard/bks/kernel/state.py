"""The Kernel lab's state: the points, the priors, the query, and the regressor that they give."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import param
from numpy.typing import ArrayLike

from dashboard.bks.kernel.columns import points_from, usable_columns
from dashboard.bks.kernel.datasets import DATASETS, Dataset, checked_points
from dashboard.bks.priors import Priors, PriorSettings
from model.arrays import Floats, finite
from model.bks import BKSRegressor, baselines
from model.bks.sample import FEWEST_ROWS
from model.tables import Table, TableSource

OWN_DATA = "Your data"
RIVALS = {"Stationary GP": baselines.stationary_gp, "Fixed bandwidth": baselines.fixed_bandwidth}


def regressor_for(points: Dataset, priors: Priors) -> BKSRegressor:
    if len(points.x) < FEWEST_ROWS:
        raise ValueError(f"A fit needs at least {FEWEST_ROWS} points, not {len(points.x)}. Click to add some.")
    return copy(_fitted(points)).set_params(**priors._asdict())


@lru_cache(maxsize=16)  # this `fit` does not depend on the priors
def _fitted(points: Dataset) -> BKSRegressor:
    return BKSRegressor(method="local").fit(points.inputs, points.y)


class KernelState(PriorSettings):
    dataset = param.Selector(objects=list(DATASETS), label="Data")
    points: Dataset = param.ClassSelector(class_=Dataset, doc="The data set, with the points added and removed since.")
    query = param.Number(0.0, doc="Where the local model is shown.")
    query_2 = param.Number(0.0, doc="The same along the second input, if there is one.")
    rivals = param.ListSelector([], objects=list(RIVALS), instantiate=True, doc="Which are drawn beside the fit.")

    def __init__(self, x: ArrayLike | None = None, y: ArrayLike | None = None, **params: Any) -> None:
        super().__init__(**params)
        self._datasets, self.columns = dict(DATASETS), list[str]()
        self.table: Table | None = None
        self._edited: dict[str, Dataset] = {}
        if x is None and y is None:
            self._open_dataset()
        else:
            self.set_data(x, y)  # type: ignore[arg-type]
        self.param.update({name: params[name] for name in ("query", "query_2") if name in params})

    @property
    def x(self) -> Floats:
        return self.points.x.copy()

    @property
    def y(self) -> Floats:
        return self.points.y.copy()

    @property
    def original(self) -> Dataset:
        """The chosen data set before any edits."""
        return self._datasets[self.dataset]

    @property
    def regressor(self) -> BKSRegressor:
        """A regressor fitted to the present points, with the present priors."""
        return regressor_for(self.points, self.priors)

    @property
    def query_point(self) -> Floats:
        return np.array([self.query, self.query_2])[: self.points.x.ndim]

    def set_data(self, x: ArrayLike, y: ArrayLike) -> None:
        """Show your own data, with one input or two."""
        self._show_own(checked_points(x, y))

    def set_table(
        self, source: TableSource, inputs: str | Sequence[str] | None = None, target: str | None = None
    ) -> None:
        """Show columns of a file or a DataFrame: by default the first and the last that hold numbers or dates."""
        table = Table.read(source)
        usable = [name for name in usable_columns(table) if name not in table.doubts] or usable_columns(table)
        if len(usable) < 2:
            doubts = " ".join(table.doubts.values()) or "A map opens in the Reward lab."
            raise ValueError(f"A fit needs two columns of numbers or dates, and this has {len(usable)}. {doubts}")
        self._use(table, inputs or usable[0], target or usable[-1])

    def use_columns(self, inputs: str | Sequence[str], target: str) -> None:
        if self.table is None:
            raise ValueError("There is no table to choose columns from: call set_table first.")
        self._use(self.table, inputs, target)

    def add_point(self, x: ArrayLike, y: float) -> None:
        x, y = finite(x, "x")[None], float(finite(y, "y"))
        if x.shape[1:] != self.points.x.shape[1:]:
            raise ValueError(
                f"x must be {'a number' if self.points.x.ndim == 1 else 'a pair'}, as in the other points."
            )
        self.points = replace(self.points, x=np.concatenate([self.points.x, x]), y=np.append(self.points.y, y))

    def add_outlier(self) -> None:
        """As far from the nearest point's y as the data reach. At the very query, the kernel would vouch for it."""
        given = self.original
        nearest = given.y[((given.inputs - self.query_point) ** 2).sum(1).argmin()]
        beside = self.query_point + 0.02 * np.ptp(given.inputs, axis=0)
        self.add_point(beside.squeeze(), given.y[abs(given.y - nearest).argmax()])

    def remove_point(self, row: int) -> None:
        self.points = replace(self.points, x=np.delete(self.points.x, row, 0), y=np.delete(self.points.y, row))

    def reset_points(self) -> None:
        self.points = self.original

    def _use(self, table: Table, inputs: str | Sequence[str], target: str) -> None:
        names = [
            str(table.find(name, required=True))
            for name in (*([inputs] if isinstance(inputs, str) else inputs), target)
        ]
        self._show_own(points_from(table, names[:-1], names[-1]), table, names)

    def _show_own(self, points: Dataset, table: Table | None = None, columns: Sequence[str] = ()) -> None:
        self._datasets[OWN_DATA] = self._edited[OWN_DATA] = points
        self.table, self.columns, self.param.dataset.objects = table, list(columns), list(self._datasets)
        self.dataset = OWN_DATA
        self._open_dataset()

    @param.depends("points", watch=True)
    def _remember_edits(self) -> None:
        self._edited[self.dataset] = self.points

    @param.depends("dataset", watch=True)
    def _open_dataset(self) -> None:
        points = self._edited.get(self.dataset, self.original)
        first, last = self.original.inputs.T[[0, -1]]
        self.param.update(points=points, query=float(np.quantile(first, 0.62)), query_2=float(np.quantile(last, 0.8)))
