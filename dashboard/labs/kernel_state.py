"""The Kernel lab's state: the points, the priors, the query, and the regressor that they give."""

from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import param
from numpy.typing import ArrayLike

from dashboard.labs.datasets import DATASETS, Dataset
from model.arrays import Floats, finite
from model.bks import BKSRegressor
from model.bks.regressor import FEWEST_ROWS

MOST_POINTS = 20_000
OWN_DATA = "Your data"


class Priors(NamedTuple):
    a0: float
    width: float
    noise: float
    r: int


def regressor_for(points: Dataset, priors: Priors) -> BKSRegressor:
    if len(points.x) < FEWEST_ROWS:
        raise ValueError(f"A fit needs at least {FEWEST_ROWS} points, not {len(points.x)}. Click to add some.")
    return copy(_fitted(points)).set_params(**priors._asdict())


@lru_cache(maxsize=16)  # `fit` does not depend on the priors
def _fitted(points: Dataset) -> BKSRegressor:
    return BKSRegressor().fit(points.x[:, None], points.y)


class KernelState(param.Parameterized):
    dataset = param.Selector(objects=list(DATASETS), label="Data")
    points: Dataset = param.ClassSelector(class_=Dataset, doc="The data set, with the points added and removed since.")
    query = param.Number(0.0, doc="Where the local model is shown.")

    # The lab opens on a firmer prior than BKSRegressor's default, at which both of its sliders bite.
    a0 = param.Number(4.0, bounds=(0, None), inclusive_bounds=(False, True), softbounds=(1, 30))
    width = param.Number(3.0, bounds=(0, None), inclusive_bounds=(False, True), softbounds=(0.7, 50))
    noise = param.Number(1.0, bounds=(0, None), inclusive_bounds=(False, True), softbounds=(0.25, 4))
    r = param.Integer(2, bounds=(1, 4))

    def __init__(self, x: ArrayLike | None = None, y: ArrayLike | None = None, **params: Any) -> None:
        super().__init__(**params)
        self._datasets = dict(DATASETS)
        self._edited: dict[str, Dataset] = {}
        if x is None and y is None:
            self._open_dataset()
        else:
            self.set_data(x, y)  # type: ignore[arg-type]
        self.query = params.get("query", self.query)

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
    def priors(self) -> Priors:
        return Priors(self.a0, self.width, self.noise, self.r)

    def set_data(self, x: ArrayLike, y: ArrayLike) -> None:
        """Show your own one-input data."""
        inputs, targets = np.atleast_1d(finite(x, "x").squeeze(), finite(y, "y").squeeze())
        if inputs.ndim != 1 or inputs.shape != targets.shape or not len(inputs):
            raise ValueError(f"x and y must be equally long columns, not shapes {inputs.shape} and {targets.shape}.")
        if len(inputs) > MOST_POINTS:
            raise ValueError(f"The lab shows up to {MOST_POINTS:,} points, not {len(inputs):,}: use BKSRegressor.")
        self._datasets[OWN_DATA] = self._edited[OWN_DATA] = Dataset(inputs, targets)
        self.param.dataset.objects = list(self._datasets)
        self.dataset = OWN_DATA
        self._open_dataset()

    def add_point(self, x: float, y: float) -> None:
        x, y = finite([x, y], "point")
        self.points = replace(self.points, x=np.append(self.points.x, x), y=np.append(self.points.y, y))

    def remove_point(self, row: int) -> None:
        self.points = replace(self.points, x=np.delete(self.points.x, row), y=np.delete(self.points.y, row))

    def reset_points(self) -> None:
        self.points = self.original

    @param.depends("points", watch=True)
    def _remember_edits(self) -> None:
        self._edited[self.dataset] = self.points

    @param.depends("dataset", watch=True)
    def _open_dataset(self) -> None:
        points = self._edited.get(self.dataset, self.original)
        self.param.update(points=points, query=float(np.quantile(self.original.x, 0.62)))
