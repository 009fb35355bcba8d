"""Are the rows that lie far from the bulk outliers, or the tail of a skewed distribution?

The bulk answers. Contamination leaves it symmetric, even if all of it is on one side. A real tail continues a bulk
that already leans its way.
"""

import numpy as np
from scipy.stats import rankdata

from model.arrays import Bools, Floats
from model.bks.gp.survey import OUTLYING, Survey
from model.bks.sample import MAD_TO_SD, Sample

BULK = 3.0  # in SDs
LEAST_SKEW = 0.25  # the bulk's skewness must be this much to show a tail
LEAST_EVIDENCE = 2.2  # and so must its *evidence*, which is that skewness in standard errors
CORE_SHARE = 0.35  # the bulk's core confirms a tail if it shows this share of the evidence
GROWTH_SHARE = 0.7  # so does noise that grows towards the tail, if it shows this share
CLEAR_GROWTH = 2.8  # in standard errors: noise that grows so clearly marks amounts or counts
EVIDENCE_OF_AMOUNTS = 1.5  # the evidence that is enough for those
SKEW_PER_FAR = 9.0  # a lognormal bulk gains more skewness than this for each share of its rows that lies far out
MANY_ZEROS = 0.1  # the share of the rows that makes a pile at 0
STRAYS = 0.05  # the largest share of the rows that can be dismissed as strays
MARKED = 0.1  # a residual, in SDs of y, that is more than a smooth fit's error
FEWEST_TO_JUDGE = 20  # rows, for a gap
GAP = 6.0  # a wide gap is so many times the one expected between the logarithms of the two most extreme values
LEAST_LONG_GAP = 0.4  # the least gap to expect on the side of the tail
LEAST_SHORT_GAP = 0.1  # the least gap to expect on the other side


def long_side(sample: Sample, found: Survey) -> int:
    """1 if the noise has a tail upwards, -1 if downwards, and 0 if its bulk is symmetric."""
    heard = sample.heard
    y = sample.y[heard]
    residuals = found.residuals[heard]
    zero = sample.units.zero
    return _side_beyond_a_pile(y, residuals, zero) or _lean(y, residuals, found.variances[heard], zero)


def beyond_the_tail(sample: Sample, found: Survey, side: int) -> Bools:
    """(N,): the rows that a wide gap parts even from the tail on `side`, such as codes for a missing value."""
    pile = _pile(sample.y, sample.units.zero)
    values = sample.y[sample.y != pile]
    beyond = np.zeros(len(sample.y), bool)
    for direction, least_gap in ((side, LEAST_LONG_GAP), (-side, LEAST_SHORT_GAP)):
        last = _last_before_a_gap(direction * values, least_gap)
        excess = direction * sample.y - last
        # A narrow peak stands apart too, but the local models follow it.
        beyond |= (excess > 0) & (direction * found.residuals > excess / 2) & (sample.y != pile)
    return beyond


def _pile(y: Floats, zero: float) -> float:
    """The value on which the rows pile up, or NaN: that of most rows, or else a frequent 0."""
    for value, share in ((np.median(y), 0.5), (zero, MANY_ZEROS)):
        if np.mean(y == value) > share:
            return float(value)
    return np.nan


def _side_beyond_a_pile(y: Floats, residuals: Floats, zero: float) -> int:
    """Dry days pile up at 0, which leaves the bulk no shape to judge by. The wet days are data."""
    pile = _pile(y, zero)
    above = np.mean(y > pile)
    below = np.mean(y < pile)
    if min(above, below) > min(STRAYS, max(above, below) / 4) or above == below:
        return 0
    is_noisy = np.mean(abs(residuals[y != pile]) > MARKED) > 0.25  # unlike a step or a ramp without noise
    return int(np.sign(above - below)) if is_noisy else 0


def _lean(y: Floats, residuals: Floats, variances: Floats, zero: float) -> int:
    """The side to which the bulk of the residuals leans, if that is beyond chance and explains the far rows."""
    scores = residuals / np.sqrt(variances)
    bulk = scores[abs(scores) < BULK]
    if len(bulk) < 3 or (bulk.std() < 0.8 and np.median(abs(residuals)) < MARKED / 2):
        return 0  # with next to no noise, the residuals are the local models' own errors
    side = int(np.sign(_skewness(bulk)))
    skewness = side * _skewness(bulk)
    evidence = side * _evidence(bulk)

    # Amounts and counts vary more where they are larger. Skew is then the rule, so less evidence will do.
    growth = side * _rank_correlation(abs(residuals), y - residuals) * np.sqrt(len(y))
    is_an_amount = (side * (y - zero) >= 0).all()
    if is_an_amount and growth > max(CLEAR_GROWTH, GROWTH_SHARE * evidence):
        with_shoulder = side * scores[abs(scores) < OUTLYING]
        if _skewness(with_shoulder) > LEAST_SKEW and _evidence(with_shoulder) > EVIDENCE_OF_AMOUNTS:
            return side

    # A bulk that leans a little cannot account for many far rows.
    far = min(float(np.mean(abs(scores) > OUTLYING)), STRAYS)
    if evidence < LEAST_EVIDENCE or skewness < LEAST_SKEW + SKEW_PER_FAR * far:
        return 0
    # Many outliers inflate the variances near them, and so get into the bulk. They leave its core symmetric.
    core = _core(residuals / variances**0.25)
    is_confirmed = side * _evidence(core) > CORE_SHARE * evidence or growth > GROWTH_SHARE * evidence
    return side if is_confirmed else 0


def _core(scores: Floats) -> Floats:
    """The scores that lie within `BULK` of their own robust SDs."""
    core = scores
    for _ in range(10):
        centre = np.median(core)
        core = scores[abs(scores - centre) <= BULK * MAD_TO_SD * np.median(abs(core - centre))]
    return core


def _skewness(values: Floats) -> float:
    return float(np.mean(_standardised(values) ** 3))


def _evidence(values: Floats) -> float:
    """The skewness, in its standard errors for a normal variable."""
    return _skewness(values) * np.sqrt(len(values) / 6)


def _rank_correlation(left: Floats, right: Floats) -> float:
    return float(np.mean(_standardised(rankdata(left)) * _standardised(rankdata(right))))


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() or 1.0)


def _last_before_a_gap(values: Floats, least_gap: float) -> float:
    """Going upwards, the last value before a gap that a Pareto tail would hardly leave. Infinite if there is none."""
    if len(values) < FEWEST_TO_JUDGE:
        return np.inf
    ascending = np.sort(values)
    strays = max(1, int(STRAYS * len(values)))
    heights = ascending - ascending[strays]
    inner = heights[-4 * (strays + 1)]
    if inner <= 0:
        return np.inf
    outermost = heights[-(strays + 1) :]
    mean_gap = max(np.log(outermost[0] / inner) / np.log(4), least_gap)  # the tail's index
    wide = np.flatnonzero(np.diff(np.log(outermost)) > GAP * mean_gap)
    return float(ascending[-(strays + 1) + wide[0]]) if len(wide) else np.inf
