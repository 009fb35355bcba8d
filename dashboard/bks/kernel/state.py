"""The Kernel lab's state: the data and the edits to them, the priors, the query, and the regressor that they give."""

from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import param
from numpy.typing import ArrayLike

from dashboard.bks import priors
from dashboard.bks.kernel.columns import chosen_columns, points_from
from dashboard.bks.kernel.datasets import DATASETS, LARGEST_VALUE, Dataset, checked_points
from dashboard.bks.kernel.edits import Edits, edited
from dashboard.bks.kernel.outlier import outlier_near
from dashboard.bks.kernel.rivals import RIVALS, regressor_for
from dashboard.bks.priors import OUTLIERS, Priors
from dashboard.state import LabState, Scene, content_parameter
from model.arrays import Floats, finite
from model.bks import BKSRegressor
from model.tables import Table, TableSource
from model.tables.table import Name

OWN_DATA = "Your data"
POINT_INPUTS = ("dataset", "own", "edits")
ANY_PLACE = (-2 * LARGEST_VALUE, 2 * LARGEST_VALUE)


class KernelState(LabState):
    """The data sets with their edits, the priors, and the *query*: the place whose local model is shown."""

    settings = ("dataset", *Priors._fields, "rivals", "query", "query_2")
    content = ("own", "table", "edits")

    dataset: param.Selector[str] = param.Selector(objects=[*DATASETS, OWN_DATA], label="Data")
    a0 = priors.a0_parameter()
    width = priors.width_parameter()
    noise = priors.noise_parameter()
    r = priors.r_parameter()
    method = priors.method_parameter("local", "gp", "published")
    outliers: param.Selector[str] = param.Selector(objects=OUTLIERS, label="Far-off points")
    rivals = param.ListSelector([], objects=list(RIVALS), doc="Which are drawn beside the fit.")
    query = param.Number(0.0, bounds=ANY_PLACE, doc="Where the local model is shown.")
    query_2 = param.Number(0.0, bounds=ANY_PLACE, doc="The same along the second input, if there is one.")

    own: Dataset | None = content_parameter(None, "The user's data, as they came.")
    table: Table | None = content_parameter(None, "The table that they came from, if any.")
    edits: Mapping[str, Edits] = content_parameter({}, "The points added and removed, by data set.")

    def __init__(self, x: ArrayLike | None = None, y: ArrayLike | None = None, **params: Any) -> None:
        if x is not None or y is not None:
            params |= {"own": checked_points(x, y), "dataset": OWN_DATA}  # type: ignore[arg-type]
        super().__init__(**{"dataset": next(iter(DATASETS))} | params)  # naming a data set places the query

    # Edits

    def set_data(self, x: ArrayLike, y: ArrayLike) -> None:
        """Show your own n points: x is (n,) or (n, 2), and y is (n,)."""
        self.show_own(checked_points(x, y), None)

    def set_table(
        self, source: TableSource, inputs: Name | Sequence[Name] | None = None, target: Name | None = None
    ) -> None:
        """Show columns of a file or a DataFrame: one or two `inputs` and a `target`, each by name or position.

        By default they are the first and the last column that hold numbers or dates. Rows that lack a number in any of
        them are left out.
        """
        table = Table.read(source)
        self.show_own(points_from(table, chosen_columns(table, inputs, target)), table)

    def use_columns(self, inputs: Name | Sequence[Name], target: Name) -> None:
        """Show other columns of the table that is open, by name or position. Added and removed points are reset."""
        if self.table is None:
            raise ValueError("There is no table to choose columns from: call set_table first.")
        self.show_own(points_from(self.table, chosen_columns(self.table, inputs, target)), self.table)

    def show_own(self, points: Dataset, table: Table | None) -> None:
        """Replace the user's data with these points, and the table that they came from, as one edit."""
        self.edit({"dataset": OWN_DATA, "own": points, "table": table, "edits": {**self.edits, OWN_DATA: Edits()}})

    def add_point(self, x: ArrayLike, y: float) -> None:
        """Add a point to the data on screen. x is a number or, with two inputs, a pair."""
        place = finite(x, "x")
        if place.shape != self.points.x.shape[1:]:
            wanted = "a number" if self.points.x.ndim == 1 else "a pair"
            raise ValueError(f"x must be {wanted}, as in the other points.")
        self._set_edits(self.point_edits.with_point((*place.ravel().tolist(), float(finite(y, "y")))))

    def add_outlier(self) -> None:
        """Add a point beside the query that the fit sets aside."""
        self._set_edits(self.point_edits.with_point(self.next_outlier()))

    def remove_point(self, row: int) -> None:
        """Remove the point at this position in `x` and `y`."""
        self._set_edits(self.point_edits.without_point(row, len(self.original.y)))

    def reset_points(self) -> None:
        """Undo all additions and removals in the data on screen, as one edit."""
        self._set_edits(Edits())

    # What follows from the scene

    @property
    def original(self) -> Dataset:
        """The chosen data set before any edits."""
        return _original(self.scene)

    @property
    def point_edits(self) -> Edits:
        return self.scene["edits"].get(self.scene["dataset"], Edits())

    @property
    def points(self) -> Dataset:
        """The data on screen, with their edits."""
        return edited(self.original, self.point_edits)

    @property
    def x(self) -> Floats:
        """A copy of the inputs on screen: (n,), or (n, 2) for two inputs."""
        return self.points.x.copy()

    @property
    def y(self) -> Floats:
        """A copy of the (n,) targets on screen."""
        return self.points.y.copy()

    @property
    def columns(self) -> list[str]:
        """The names of the table's columns that are in use: the inputs, and then the target."""
        return list(self.own.columns) if self.own else []

    @property
    def offered_datasets(self) -> list[str]:
        return [*DATASETS, OWN_DATA] if self.own else list(DATASETS)

    @property
    def priors(self) -> Priors:
        return Priors.of(self.scene)

    @property
    def regressor(self) -> BKSRegressor:
        """A regressor fitted to the present points, with the present priors. It is yours to change."""
        return deepcopy(regressor_for(self.points, self.priors))

    def next_outlier(self) -> tuple[float, ...]:
        """The point that `add_outlier` would add. Finding it takes a fit or two, which are cached."""
        return outlier_near(self.query_point, self.original, self.point_edits, self.priors)

    @property
    def query_point(self) -> Floats:
        """The query as a (d,) array, for d inputs."""
        return np.array([self.query, self.query_2])[: self.points.x.ndim]

    @classmethod
    def _completed(cls, scene: dict[str, Any], named: Collection[str]) -> Scene:
        if scene["dataset"] == OWN_DATA and scene["own"] is None:
            raise ValueError(f"There is no {OWN_DATA} yet. Open a file, or call set_data.")
        scene["edits"] = {name: edits for name, edits in scene["edits"].items() if edits != Edits()}
        if "edits" in named:
            for name, edits in scene["edits"].items():
                edited(_original(scene | {"dataset": name}), edits)  # refuses those that do not fit
        if "dataset" in named:
            inputs = _original(scene).inputs
            usual = {"query": float(np.quantile(inputs[:, 0], 0.62)), "query_2": float(np.quantile(inputs[:, -1], 0.8))}
            scene |= {name: place for name, place in usual.items() if name not in named}
        return scene

    def _set_edits(self, edits: Edits) -> None:
        self.edit({"edits": {**self.edits, self.dataset: edits}})


def _original(scene: Scene) -> Dataset:
    return scene["own"] if scene["dataset"] == OWN_DATA else DATASETS[scene["dataset"]]
