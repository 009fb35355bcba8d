"""Where to put a point so that it is an outlier, whatever the data."""

import numpy as np

from dashboard.bks.kernel.datasets import Dataset
from dashboard.bks.kernel.edits import Edits, edited
from dashboard.bks.kernel.rivals import regressor_for
from dashboard.bks.priors import Priors
from model.arrays import Floats
from model.bks import BKSRegressor

BESIDE = 0.02  # of the inputs' range. At the very query, the kernel would vouch for any point.
LEAST_SDS = 10
STRETCHES = (1, 2, 4, 8)
SLIGHT_WEIGHT = 0.01


def outlier_near(query: Floats, given: Dataset, edits: Edits, priors: Priors) -> tuple[float, ...]:
    """A point beside the (d,) query, as its inputs and then its y. It is moved out until the fit sets it aside."""
    priors = priors._replace(method="local", outliers="auto")
    points = edited(given, edits)
    regressor = regressor_for(points, priors)
    inward = np.where(query <= (given.inputs.min(0) + given.inputs.max(0)) / 2, 1, -1)
    place = query + BESIDE * np.ptp(given.inputs, axis=0) * inward
    start, step = _way_out(regressor, place, given.y)
    for stretch in STRETCHES:
        point = *place.tolist(), float(start + stretch * (step or 1.0))
        trial = regressor_for(edited(given, edits.with_point(point)), priors)
        if trial.set_aside_[-1] and trial.explain(query).weights[-1] < SLIGHT_WEIGHT:
            break
    return point


def _way_out(regressor: BKSRegressor, place: Floats, y: Floats) -> tuple[float, float]:
    """The y to start from at that place, and a signed step that should lead clear of the data."""
    fit = regressor.local_fits(place[None])
    mean = fit.mean[0]
    if regressor.outliers_ != "keep":
        return mean, max(y.max() + np.ptp(y) / 4 - mean, LEAST_SDS * fit.std[0])

    # The data have a tail. On that side, a far point would be taken for more of it.
    is_tail_above = fit.high[0] - mean > mean - fit.low[0]
    reach = 1.5 * np.ptp(np.quantile(y, [0.05, 0.95])) or np.ptp(y)
    if is_tail_above:
        return y.min(), -reach
    return y.max(), reach
