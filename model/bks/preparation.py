"""All that is learned of one target before the priors have a say. A change of priors reuses it."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtr

from model.arrays import Bools, Floats, Ints
from model.bks import skew
from model.bks.gp.survey import OUTLYING, Survey, survey
from model.bks.gp.tail import Tail, stationary_tail
from model.bks.local import em
from model.bks.local.em import Prior
from model.bks.sample import Sample, Table, typical_weight

USUAL_A0 = 1.0  # the defaults of BKSRegressor
USUAL_WIDTH = 1.4
USUAL_N0 = 30.0
USUAL_R = 2
# A target counts as non-negative only if symmetric noise should have put so many rows below 0. One exact 0 without
# noise counts as half a row, which is too few.
FEWEST_EXPECTED = 0.75


class Dropped(NamedTuple):
    """The given rows that lie beyond a tail. The sample lacks them."""

    numbers: Ints  # their positions among the given rows
    rows: Table

    @classmethod
    def of(cls, given: Table, is_dropped: Bools) -> Self:
        """The rows that the (N,) mask marks, with their weights on the scale of the sample's."""
        rows = Table(given.X[is_dropped], given.y[is_dropped], given.weights[is_dropped])
        typical = typical_weight(given.weights[~is_dropped])
        return cls(np.flatnonzero(is_dropped), rows._replace(weights=rows.weights / typical))


class Preparation(NamedTuple):
    """A target's sample, and the decision whether its far rows are outliers or a tail."""

    sample: Sample
    is_nonnegative: bool  # whether the target plainly cannot go below 0
    tail: Tail | None  # None if the bulk is taken for symmetric, and far rows for outliers
    dropped: Dropped
    usual_survey: Survey | None = None  # under the default priors, if it is at hand

    def given_rows(self) -> Table:
        """The table that `prepare` was given, rebuilt from the sample and the dropped rows."""
        rows = self.sample.given_rows()
        for column, values in zip(rows, self.dropped.rows, strict=True):
            column[self.dropped.numbers] = values
        return rows

    def survey(self, prior: Prior) -> Survey:
        """The local models at the anchors under `prior`. Those under the default priors are reused."""
        if self.usual_survey is not None and prior == usual_prior(self.sample):
            return self.usual_survey
        return survey(self.sample, prior)


def usual_prior(sample: Sample) -> Prior:
    """The priors of a BKSRegressor with its default settings."""
    b0 = USUAL_A0 * (USUAL_WIDTH * sample.pilot) ** (2 * USUAL_R)
    return Prior(a0=USUAL_A0, b0=b0, n0=USUAL_N0, r=USUAL_R, recipe=em.RECIPE)


def prepare(given: Table, outliers: str) -> Preparation:
    """Decides whether far rows are outliers or a tail, unless `outliers` is "set aside" or "keep"."""
    sample = Sample.of(given.X, given.y, given.weights)
    found = survey(sample, usual_prior(sample))
    side = 0 if outliers == "set aside" else skew.long_side(sample, found)
    is_dropped = np.zeros(len(given.y), bool)
    if outliers == "keep":
        if not side:  # a tail was asked for, so take the side to which the residuals lean at all
            side = 1 if sample.weights @ found.residuals**3 >= 0 else -1
    elif side:
        is_dropped = sample.for_given_rows(skew.beyond_the_tail(sample, found, side))
    else:
        is_nonnegative = _avoids_negatives(sample, found)
        return Preparation(sample, is_nonnegative, tail=None, dropped=Dropped.of(given, is_dropped), usual_survey=found)

    weights = np.where(is_dropped, 0.0, given.weights)
    is_nonnegative = bool(given.y[weights > 0].min() >= 0)
    if is_nonnegative and side < 0:  # a tail that runs towards 0 from afar may as well cross it
        is_nonnegative = bool(given.y[weights > 0].min() < sample.units.y_scale)
    sample = Sample.of(given.X, given.y, weights, has_tail=True)
    tail = stationary_tail(sample, side, is_nonnegative)
    return Preparation(sample, is_nonnegative, tail, Dropped.of(given, is_dropped))


def _avoids_negatives(sample: Sample, found: Survey) -> bool:
    """No trusted row is below 0, although symmetric noise should have put some there."""
    is_trusted = sample.misses(found.residuals, found.variances) < OUTLYING
    heights: Floats = sample.y - sample.units.zero
    expected_below = sample.weights @ ndtr((found.residuals - heights) / np.sqrt(found.variances))
    return bool((heights[is_trusted & sample.heard] >= 0).all() and expected_below >= FEWEST_EXPECTED)
