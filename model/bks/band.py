"""Prediction intervals that follow the skew: quantiles of the left-out residuals. All is in the data's own units."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from model.arrays import Floats

NORMAL_SCORES = np.linspace(-15, 15, 31) * ndtri(0.975) / 7  # a quantile is kept for each. They include ±1.96.
KNOT_COUNTS = (1, 2, 4, 8)  # to try
ROWS_PER_KNOT = 100  # at least
FOLDS = 5
ZERO_SCORE = -1e3  # stands for the logarithm of 0
LEAST_MEAN = 0.2  # in SDs, for the lognormal


class Forecasts(NamedTuple):
    """Training rows, each beside the mean and the SD that the other rows predict for it. Every field is (N,)."""

    y: Floats
    mean: Floats
    std: Floats
    weights: Floats

    def take(self, chosen: np.ndarray) -> Forecasts:
        """Some of the rows, by their indices or a mask."""
        return Forecasts(*(each[chosen] for each in self))


class Band(NamedTuple):
    """A row's score is its distance from the mean in SDs: plainly, or under the lognormal with that mean and SD.

    The scores' quantiles may change with the mean, as those of counts do. They are kept at a few means, the knots.
    """

    knots: Floats  # (K,) ascending
    quantiles: Floats  # (K, len(NORMAL_SCORES))
    is_lognormal: bool
    least_positive: float  # if the target can be 0, its least other value. Limits below that become 0.
    is_whole: bool  # whether the target is a whole number, as the limits then are

    @classmethod
    def of(cls, rows: Forecasts, is_nonnegative: bool) -> Self:
        """The kind of score and the number of knots that give the best cross-validated 95% interval score."""
        kinds = [False, True] if is_nonnegative else [False]
        if is_nonnegative and np.mean(rows.y == 0) > 0.025:
            kinds = [True]  # a plain score's lower limit would hover about 0, and exclude the zeros half of the time
        counts = [count for count in KNOT_COUNTS if count == 1 or count * ROWS_PER_KNOT <= len(rows.y)]
        choices = [(is_lognormal, count) for is_lognormal in kinds for count in counts]
        is_lognormal, count = min(choices, key=lambda choice: cls._held_out_score(rows, *choice))
        return cls._fitted(rows, is_lognormal, count)

    def limits(self, mean: Floats, std: Floats, coverage: float) -> tuple[Floats, Floats]:
        """The (n,) lower and upper limits that hold the share `coverage`, around (n,) predictions and their SDs."""
        reach = ndtri(0.5 + coverage / 2)
        return self._limit(mean, std, -reach), self._limit(mean, std, reach)

    def _limit(self, mean: Floats, std: Floats, normal_score: float) -> Floats:
        at_knots = [np.interp(normal_score, NORMAL_SCORES, row) for row in self.quantiles]
        score = np.interp(mean, self.knots, at_knots)
        if self.is_lognormal:
            centre, sigma = _lognormal(mean, std)
            limit = np.exp(centre + sigma * score)
            if normal_score < 0:  # where the mean was raised to `LEAST_MEAN`, the lower limit must not rise with it
                limit = np.where(mean < LEAST_MEAN * std, np.minimum(limit, mean), limit)
        else:
            limit = mean + std * score
        if self.is_whole:
            limit = limit.round()
        return np.where((limit >= 0) & (limit < self.least_positive), 0.0, limit)

    @classmethod
    def _fitted(cls, rows: Forecasts, is_lognormal: bool, n_knots: int) -> Self:
        is_positive = rows.y > 0
        if is_lognormal:
            centre, sigma = _lognormal(rows.mean, rows.std)
            scores = np.where(is_positive, (np.log(np.where(is_positive, rows.y, 1)) - centre) / sigma, ZERO_SCORE)
        else:
            scores = (rows.y - rows.mean) / rows.std
        order = np.argsort(scores, kind="stable")
        middles = (np.arange(n_knots) + 0.5) / n_knots
        knots = np.unique(np.quantile(rows.mean, middles, method="lower"))
        shares = (np.interp(rows.mean, knots, at_one_knot) for at_one_knot in np.eye(len(knots)))
        quantiles = np.array([_quantiles(scores[order], (share * rows.weights)[order]) for share in shares])
        least_positive = rows.y[is_positive].min() if rows.y.min() == 0 and is_positive.any() else 0.0
        is_whole = bool((rows.y == rows.y.round()).all())
        return cls(knots, quantiles, is_lognormal, float(least_positive), is_whole)

    @classmethod
    def _held_out_score(cls, rows: Forecasts, is_lognormal: bool, n_knots: int) -> float:
        folds = np.arange(len(rows.y)) % FOLDS
        total = 0.0
        for fold in range(FOLDS):
            held = rows.take(folds == fold)
            band = cls._fitted(rows.take(folds != fold), is_lognormal, n_knots)
            low, high = band.limits(held.mean, held.std, 0.95)
            missed_by = np.maximum(low - held.y, 0) + np.maximum(held.y - high, 0)
            interval_scores = high - low + 40 * missed_by  # 40 is 2 / (1 - 0.95)
            total += held.weights @ (interval_scores / held.std)
        return total


def _lognormal(mean: Floats, std: Floats) -> tuple[Floats, Floats]:
    """The mean and the SD of the logarithm."""
    mean = np.maximum(mean, LEAST_MEAN * std)
    variance = np.log1p((std / mean) ** 2)
    return np.log(mean) - variance / 2, np.sqrt(variance)


def _quantiles(scores: Floats, weights: Floats) -> Floats:
    """Of ascending scores, at `NORMAL_SCORES`. Beyond the most extreme rows, they go on as a normal variable's do."""
    scores = scores[weights > 0]
    weights = weights[weights > 0]
    # A new row falls below the i-th of n with probability i / (n + 1).
    one_row = weights @ weights / weights.sum()
    places = ndtri((np.cumsum(weights) - weights / 2 + one_row / 2) / (weights.sum() + one_row))
    return np.interp(NORMAL_SCORES, places, scores) + NORMAL_SCORES - NORMAL_SCORES.clip(places[0], places[-1])
