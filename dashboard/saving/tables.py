"""Results as CSV."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dashboard.irl.own_task import OwnTask
from model import irl
from model.arrays import Floats

if TYPE_CHECKING:
    from model.bks import BKSRegressor


def as_csv(table: pd.DataFrame) -> bytes:
    """A name that a spreadsheet would run as a formula gets an apostrophe first."""
    names = [f"'{name}" if name.lstrip().startswith(tuple("=+-@")) else name for name in map(str, table)]
    return table.to_csv(index=False, header=names, quoting=2).encode("utf-8-sig")


def state_table(own: OwnTask, fit: irl.Fit) -> pd.DataFrame:
    soft = irl.soft_value_iteration(fit.task.mdp, fit.reward)
    blocks = {"reward": fit.reward, "value": soft.value, "policy": soft.policy, "latent": fit.latent}
    table = {"state": np.arange(len(own.walls)), "x": own.coordinates[:, 0], "y": own.coordinates[:, 1]}
    for name, block in blocks.items():
        if block is not None:
            table |= (
                {name: block} if block.ndim == 1 else {f"{name}_{number}": each for number, each in enumerate(block.T)}
            )
    return pd.DataFrame(table)[~own.walls]


def prediction_table(regressor: "BKSRegressor", X: Floats, y: Floats, labels: Sequence[str]) -> pd.DataFrame:
    """At each of the points."""
    fits, inputs = regressor.local_fits(X), range(1, X.shape[1] + 1)
    names = [
        *labels,
        "prediction",
        "std",
        "outlier_score",
        *(f"{each}_{n}" for each in ("slope", "width") for n in inputs),
    ]
    return pd.DataFrame(
        np.column_stack([X, y, fits.mean, fits.std, regressor.outlier_scores_, fits.slope, fits.width]), columns=names
    )
