"""Everything that is learned from the data before any prior is chosen: units, a pilot width, the noise.

In unit-free coordinates, inputs are *points* and values of y are *levels*. Both are centred and scaled, and the inputs
are sorted and stretched so that one width, the *pilot*, suits them all. The *given* rows are the user's own.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from model.arrays import Floats, Ints
from model.bks.local.em import Data
from model.bks.pilot import PILOT_POINTS, Pilot

FEWEST_ROWS = 5
MAD_TO_SD = 1.4826  # a normal variable's SD, over its median absolute deviation
TRIMMED_VARIANCE = 0.973  # of a normal variable, cut at three SDs
PILOT_ROWS = 20_000  # the most that the pilot predicts from
ABSENT = -1  # the place in the sample of a given row that has no weight
SLIGHT_WEIGHT = 0.05  # a lighter row is nobody's neighbour
MOST_WEIGHT = 20.0  # times the fifth largest. A heavier row would pass for proof that there is no noise.
LEAST_NOISE = 1e-6  # a variance
DECIMALS = 10  # rounding to so many makes the coordinates the same in any units, so that ties break the same way


class Units(NamedTuple):
    """Between the data's own units and columns, and unit-free coordinates."""

    x_centre: Floats  # (d,)
    x_scale: Floats  # (d,)
    columns: Ints  # (d,): the order of the inputs, from the one that matters most locally
    y_centre: float
    y_scale: float

    @property
    def zero(self) -> float:
        """The level at which y is 0."""
        return float(self.levels(np.zeros(1))[0])

    def points(self, X: Floats) -> Floats:
        """(n, d) unit-free points, from (n, d) inputs."""
        return np.ascontiguousarray(((X - self.x_centre) / self.x_scale)[:, self.columns].round(DECIMALS))

    def levels(self, y: Floats) -> Floats:
        """Unit-free levels, from values of y."""
        return ((y - self.y_centre) / self.y_scale).round(DECIMALS)

    def targets(self, levels: Floats) -> Floats:
        """Values of y, from unit-free levels."""
        return self.y_centre + self.y_scale * levels

    def slopes(self, slopes: Floats) -> Floats:
        """(n, d) slopes in the data's own units and columns, from unit-free ones."""
        return self.y_scale * slopes[:, np.argsort(self.columns)] / self.x_scale

    def widths(self, h: Floats, r: int) -> Floats:
        """(n, d) widths in the data's own units and columns, from unit-free bandwidths h."""
        return h[:, np.argsort(self.columns)] ** (-0.5 / r) * self.x_scale


class Table(NamedTuple):
    """Training rows in the data's own units."""

    X: Floats  # (n, d)
    y: Floats  # (n,)
    weights: Floats  # (n,) 0 or more


class Sample:
    """Training data in unit-free coordinates, as (d, N) `inputs` sorted along the first."""

    def __init__(
        self,
        units: Units,
        inputs: Floats,
        y: Floats,
        weights: Floats,
        places: Ints,
        pilot: float,
        quantum: float,
        has_tail: bool = False,
    ) -> None:
        self.units = units
        self.inputs = np.ascontiguousarray(inputs)
        self.y = y
        self.weights = weights  # they sum to the effective number of rows
        self.places = places  # where each of the given rows went: ABSENT if it had no weight
        self.pilot = pilot  # the best global width
        self.quantum = quantum  # the step of a rounded y
        self.has_tail = has_tail  # whether rows far from the bulk are data, and so part of the noise
        # Neighbours tell the noise and where the EM starts. Rows of slight weight have no say in that.
        self.heard = weights >= min(SLIGHT_WEIGHT, np.sort(weights)[-FEWEST_ROWS])
        self.tree = KDTree(inputs.T[self.heard])
        self._scatter = _scatter(self.tree, (lightly_trimmed(y) if has_tail else y)[self.heard])
        self._overall_sd = np.sqrt(np.mean(self._scatter**2)) if has_tail else MAD_TO_SD * np.median(self._scatter)
        # With rounded y, most neighbours may agree exactly, which medians take for no noise.
        rounding = np.mean(np.minimum(self._scatter, quantum) ** 2)
        self._least_noise = max(LEAST_NOISE, min(rounding, quantum**2 / 4))
        self.typical_noise = max(self._overall_sd**2, self._least_noise)

    @classmethod
    def of(cls, X: Floats, y: Floats, weights: Floats | None = None, has_tail: bool = False) -> Self:
        """From (N, d) X, (N,) y and (N,) weights. With `has_tail`, the pilot aims at y's mean, and not its median."""
        given = Table(X, y, np.ones(len(y)) if weights is None else weights)
        observations, sources = _observations(given)
        X, y, weights = observations
        # An order that ignores how the rows came, yet is shuffled: tied x sorted by y would hide the noise.
        shuffle = np.random.default_rng(0).permutation(len(y))
        order = np.lexsort((weights, y, *X.T))[shuffle]
        trimmed = lightly_trimmed(y) if has_tail else np.clip(y, *np.percentile(y, [3, 97]))
        units = Units(
            x_centre=np.median(X, axis=0),
            x_scale=_spread(X),
            columns=np.arange(X.shape[1]),
            y_centre=float(np.median(y)),
            y_scale=_y_scale(y, trimmed),
        )

        some = order[:PILOT_ROWS]
        pilot = Pilot(units.points(X[some]).T.copy(), units.levels(trimmed[some]), weights[some], squared=has_tail)
        widths = pilot.best_widths()
        # Inputs that matter little are shrunk.
        units = units._replace(x_scale=units.x_scale * widths / widths.min(), columns=np.argsort(widths, kind="stable"))

        points = units.points(X)
        order = order[np.argsort(points[order, 0], kind="stable")]
        places = np.where(sources == ABSENT, ABSENT, np.argsort(order)[sources])
        untrimmed = trimmed[np.isin(trimmed, y)]
        steps = np.diff(np.unique(units.levels(untrimmed)))
        return cls(
            units,
            inputs=points[order].T,
            y=units.levels(y)[order],
            weights=weights[order],
            places=places,
            pilot=float(widths.min()),
            quantum=float(steps.min()) if len(steps) else 0.0,
            has_tail=has_tail,
        )

    @property
    def data(self) -> Data:
        """The rows, in the form that the EM's numba code takes."""
        return Data(self.inputs, self.y, self.weights)

    def for_given_rows(self, values: np.ndarray) -> np.ndarray:
        """(..., N) values in the order in which the rows were given. A row without weight gets 0."""
        return np.where(self.places == ABSENT, values.dtype.type(0), values[..., self.places])

    def given_y(self) -> Floats:
        """(N,) in the data's own units. Zeros and whole numbers come back exactly, despite the rounding of levels."""
        y = self.units.targets(self.y)
        y = np.where(self.units.levels(y.round()) == self.y, y.round(), y)
        return np.where(self.y == self.units.zero, 0.0, y)

    def given_rows(self) -> Table:
        """Rows from which `of` would make this sample again."""
        X = self.inputs.T[:, np.argsort(self.units.columns)] * self.units.x_scale + self.units.x_centre
        y = self.given_y()
        is_merged = _is_rounded(y)  # see `_observations`
        copies = np.bincount(self.places[self.places != ABSENT]) if is_merged else 1
        return Table(X[self.places], y[self.places], self.for_given_rows(self.weights / copies))

    def noise_variance(self, neighbours: Ints) -> Floats:
        """(n,): the noise near n points, from the (n, k) indices of their `neighbours` in `tree`.

        It is the geometric mean of a local and a global robust estimate.
        """
        scatter = self._scatter[neighbours]
        kept = self.has_tail | (scatter <= 3 * MAD_TO_SD * np.median(scatter, axis=1, keepdims=True))
        local = (scatter**2).mean(1, where=kept) / TRIMMED_VARIANCE
        return np.maximum(np.sqrt(local) * self._overall_sd, np.maximum(local / 4, self._least_noise))

    def misses(self, residuals: Floats, variances: Floats) -> Floats:
        """The size of each residual in SDs. One step of a rounded y is never a miss."""
        return np.maximum(abs(residuals) - self.quantum, 0) / np.sqrt(variances)

    def beats_pilot(self, left_out: Floats) -> bool:
        """Whether these leave-one-out residuals are smaller than those of a plain kernel average."""
        plain = Pilot(self.inputs, self.y, self.weights).error(np.full(len(self.inputs), self.pilot))
        stride = max(1, len(left_out) // PILOT_POINTS)  # the rows that the pilot leaves out
        return bool((self.weights * abs(left_out))[::stride].sum() < plain)


def lightly_trimmed(y: Floats) -> Floats:
    """Clips the outer 1% of the values that differ from the median, so that rare events survive."""
    centre = np.median(y)
    if (y == centre).all():
        return y
    low, high = np.percentile(y[y != centre], [1, 99])
    return np.clip(y, min(low, centre), max(high, centre))


def _observations(given: Table) -> tuple[Table, Ints]:
    """The rows that count, with scaled weights, and which of them each given row became.

    Copies of one observation would pass for a lack of noise, so they become one row.
    """
    present = given.weights > 0
    X, y, weights = (each[present] for each in given)
    weights = weights / weights.max()
    became = np.arange(len(y))
    _, first, groups = np.unique(np.column_stack([X, y]), axis=0, return_index=True, return_inverse=True)
    if FEWEST_ROWS <= len(first) < len(y):
        totals = np.bincount(groups.ravel(), weights).astype(float)
        if _is_rounded(y):  # rows can agree by chance, but then others with equal inputs disagree
            are_copies = len(first) == len(np.unique(X, axis=0))
        else:  # y repeats in whole rows, and hardly ever by chance. Such a row counts once.
            are_copies = len(first) <= 1.02 * len(np.unique(y))
            totals /= np.bincount(groups.ravel())
        if are_copies:
            X = X[first]
            y = y[first]
            weights = totals
            became = groups.ravel()
    sources = np.full(len(present), ABSENT)
    sources[present] = became
    weights = np.minimum(weights, MOST_WEIGHT * np.sort(weights)[-FEWEST_ROWS])
    weights = np.maximum((weights / typical_weight(weights)).round(DECIMALS), 10.0**-DECIMALS)
    return Table(X, y, weights), sources


def typical_weight(weights: Floats) -> float:
    """Divided by this, the weights sum to Kish's effective number of rows, and weights near 0 change nothing."""
    return float(weights @ (weights / weights.sum()))


def _is_rounded(y: Floats) -> bool:
    """Whether y's values lie on a coarse scale: there are very few, or no gap between them is far below the usual."""
    gaps = np.diff(np.unique(y))
    return len(gaps) + 1 < FEWEST_ROWS or bool(gaps.min() >= np.median(gaps) / 4.5)


def _y_scale(y: Floats, trimmed: Floats) -> float:
    """The SD of the trimmed values or, if those are all equal, of y. A constant y is scaled by its own size."""
    for values in (trimmed, y):
        if np.ptp(values):
            return float(values.std())
    return float(abs(y[0]) or 1.0)


def _spread(X: Floats) -> Floats:
    """Each column's SD, or its interquartile range where far-off values have inflated the SD past that."""
    sd = np.where(np.ptp(X, axis=0) > 0, X.std(0), 1.0)
    upper, lower = np.percentile(X, [75, 25], axis=0)
    quartiles = upper - lower
    return np.where(quartiles > 0, np.minimum(sd, quartiles), sd)


def _scatter(tree: KDTree, y: Floats) -> Floats:
    """Each y's distance from a line through its neighbours, scaled so that its spread is the noise SD."""
    X = tree.data
    n_rows, n_inputs = X.shape
    if n_inputs == 1:
        x = X[:, 0]
        gap = x[2:] - x[:-2]
        left = np.divide(x[2:] - x[1:-1], gap, out=np.full(n_rows - 2, 0.5), where=gap > 0)
        miss = left * y[:-2] + (1 - left) * y[2:] - y[1:-1]
        return np.pad(abs(miss) / np.sqrt(1 + left**2 + (1 - left) ** 2), 1, mode="edge")
    chunks = np.array_split(np.arange(n_rows), 1 + n_rows * n_inputs**2 // 1_000_000)  # to bound the memory
    return np.concatenate([_scatter_about_planes(tree, y, rows) for rows in chunks])


def _scatter_about_planes(tree: KDTree, y: Floats, rows: Ints) -> Floats:
    X = tree.data
    n_rows = len(rows)
    n_inputs = tree.m
    count = min(len(y) - 1, 2 * n_inputs + 2)
    _, nearest = tree.query(X[rows], count + 1)
    itself_last = np.argsort(nearest == rows[:, None], axis=1, kind="stable")
    nearest = np.take_along_axis(nearest, itself_last[:, :count], axis=1)
    offsets = X[nearest] - X[rows, None]
    basis = np.concatenate([np.ones((n_rows, count, 1)), offsets], axis=2)
    gram = basis.mT @ basis
    slopes = np.arange(1, n_inputs + 1)
    gram[:, slopes, slopes] += 0.02 * count * (offsets**2).mean((1, 2))[:, None] + 1e-9
    shares = (basis @ np.linalg.inv(gram)[:, :, :1])[..., 0]  # each neighbour's, in the plane's height at the row
    expected = (shares * y[nearest]).sum(1)
    return abs(y[rows] - expected) / np.sqrt(1 + (shares**2).sum(1))
