"""Everything that is learned from the data before any prior is chosen: units, a pilot width, the noise."""

from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from model.arrays import Floats, Ints
from model.bks.numerics import decay, entry_point

FEWEST_ROWS = 5
MAD_TO_SD = 1.4826
TRIMMED_VARIANCE = 0.973  # of a normal variable, cut at three SDs
PILOT_POINTS, PILOT_ROWS = 300, 20_000  # about how many rows the pilot width is scored on, and predicts them from
LEAST_NOISE = 1e-6  # a variance
DECIMALS = 10  # rounding to so many makes the coordinates the same in any units, so that ties break the same way


class Units(NamedTuple):
    """Between the data's own units and columns, and unit-free coordinates."""

    x_centre: Floats
    x_scale: Floats
    columns: Ints  # the inputs, from the one that matters most locally
    y_centre: float
    y_scale: float

    def points(self, X: Floats) -> Floats:
        return np.ascontiguousarray(((X - self.x_centre) / self.x_scale)[:, self.columns].round(DECIMALS))

    def levels(self, y: Floats) -> Floats:
        return ((y - self.y_centre) / self.y_scale).round(DECIMALS)

    def targets(self, levels: Floats) -> Floats:
        """This and the next two go back."""
        return self.y_centre + self.y_scale * levels

    def slopes(self, slopes: Floats) -> Floats:
        return self.y_scale * slopes[:, np.argsort(self.columns)] / self.x_scale

    def widths(self, h: Floats, r: int) -> Floats:
        return h[:, np.argsort(self.columns)] ** (-0.5 / r) * self.x_scale


class Sample:
    """Training data in unit-free coordinates, as (d, N) `inputs` sorted along the first."""

    def __init__(self, units: Units, inputs: Floats, y: Floats, places: Ints, pilot: float, quantum: float) -> None:
        self.units, self.inputs, self.y, self.tree = units, np.ascontiguousarray(inputs), y, KDTree(inputs.T)
        self.places = places  # where each of the given rows went
        self.pilot = pilot  # the best global width
        self.quantum = quantum  # the step of a rounded y
        self._scatter = _scatter(self.tree, y)
        self._overall_sd = MAD_TO_SD * np.median(self._scatter)
        # With rounded y, most neighbours may agree exactly, which medians take for no noise.
        rounding = np.mean(np.minimum(self._scatter, quantum) ** 2)
        self._least_noise = max(LEAST_NOISE, min(rounding, quantum**2 / 4))
        self.typical_noise = max(self._overall_sd**2, self._least_noise)

    @classmethod
    def of(cls, X: Floats, y: Floats) -> Self:
        X, y, copies = _without_copies(X, y)
        # An order that ignores how the rows came, yet is shuffled: tied x sorted by y would hide the noise.
        rows = np.lexsort((y, *X.T))[np.random.default_rng(0).permutation(len(y))]
        trimmed, some = np.clip(y, *np.percentile(y, [3, 97])), rows[:PILOT_ROWS]
        y_scale = float(next((v.std() for v in (trimmed, y) if np.ptp(v)), abs(y[0]) or 1.0))
        units = Units(np.median(X, axis=0), _spread(X), np.arange(X.shape[1]), float(np.median(y)), y_scale)
        pilots = _pilot_widths(units.points(X[some]), units.levels(trimmed[some]))
        # Inputs that matter little are shrunk.
        units = units._replace(x_scale=units.x_scale * pilots / pilots.min(), columns=np.argsort(pilots, kind="stable"))
        points, steps = units.points(X), np.diff(np.unique(units.levels(trimmed[np.isin(trimmed, y)])))
        rows, quantum = rows[np.argsort(points[rows, 0], kind="stable")], float(steps.min()) if len(steps) else 0.0
        return cls(units, points[rows].T, units.levels(y)[rows], np.argsort(rows)[copies], float(pilots.min()), quantum)

    def noise_variance(self, neighbours: Ints) -> Floats:
        """Near each row of `neighbours`: the geometric mean of a local and a global robust estimate."""
        scatter = self._scatter[neighbours]
        kept = scatter <= 3 * MAD_TO_SD * np.median(scatter, axis=1, keepdims=True)
        local = (scatter**2).mean(1, where=kept) / TRIMMED_VARIANCE
        return np.maximum(np.sqrt(local) * self._overall_sd, np.maximum(local / 4, self._least_noise))

    def misses(self, residuals: Floats, variances: Floats) -> Floats:
        """In SDs. One step of a rounded y is never a miss."""
        return np.maximum(abs(residuals) - self.quantum, 0) / np.sqrt(variances)

    def beats_pilot(self, left_out: Floats) -> bool:
        """Whether these leave-one-out residuals are smaller than those of a plain kernel average."""
        plain = _leave_one_out_error(self.inputs, self.y, np.full(len(self.inputs), self.pilot))
        return abs(left_out[:: max(1, len(left_out) // PILOT_POINTS)]).sum() < plain


def _without_copies(X: Floats, y: Floats) -> tuple[Floats, Floats, Ints]:
    """Unless y is rounded, equal rows are copies of one observation, and would pass for a lack of noise."""
    gaps = np.diff(np.unique(y))
    if FEWEST_ROWS <= len(gaps) + 1 < len(y) and gaps.min() < np.median(gaps) / 4.5:
        distinct, copies = np.unique(np.column_stack([X, y]), axis=0, return_inverse=True)
        if len(distinct) <= 1.02 * (len(gaps) + 1):  # y repeats in whole rows, and hardly ever by chance
            return distinct[:, :-1], distinct[:, -1], copies.ravel()
    return X, y, np.arange(len(y))


def _spread(X: Floats) -> Floats:
    """Each column's SD, or its interquartile range where far-off values have inflated the SD past that."""
    sd, quartiles = np.where(np.ptp(X, axis=0) > 0, X.std(0), 1.0), np.subtract(*np.percentile(X, [75, 25], axis=0))
    return np.where(quartiles > 0, np.minimum(sd, quartiles), sd)


def _pilot_widths(X: Floats, y: Floats) -> Floats:
    """One global width per input, by coordinate search on the leave-one-out error."""
    inputs, widths = np.ascontiguousarray(X.T), np.full(X.shape[1], 0.5)
    best = _leave_one_out_error(inputs, y, widths)
    for factors in ((1 / 4, 4, 1 / 16, 1 / 64), *((1 / stride, stride) for stride in (4, 2, 2, 2, 1.4, 1.2))):
        for column in range(len(widths)):
            for width in np.clip(widths[column] * np.array(factors), 1e-3, 10):
                trial = np.where(np.arange(len(widths)) == column, width, widths)
                if (error := _leave_one_out_error(inputs, y, trial)) < best * (1 - 1e-9):
                    best, widths = error, trial
    return widths


@entry_point
def _leave_one_out_error(inputs: Floats, y: Floats, widths: Floats) -> float:
    """The absolute error of a Gaussian kernel average."""
    exponent, error = np.empty(len(y)), 0.0
    for held_out in range(0, len(y), max(1, len(y) // PILOT_POINTS)):
        exponent[:] = 0.0
        for column in range(len(widths)):
            x, centre, rate = inputs[column], inputs[column, held_out], 0.5 / widths[column] ** 2
            for i in range(len(y)):
                exponent[i] -= rate * (x[i] - centre) * (x[i] - centre)
        exponent[held_out] = -1e9
        total = mass = 0.0
        for i in range(len(y)):
            weight = decay(exponent[i])
            total += weight * y[i]
            mass += weight
        error += abs(total / mass - y[held_out])
    return error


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
    X, n_rows, n_inputs = tree.data, len(rows), tree.m
    count = min(len(y) - 1, 2 * n_inputs + 2)
    nearest = tree.query(X[rows], count + 1)[1]
    itself_last = np.argsort(nearest == rows[:, None], axis=1, kind="stable")
    nearest = np.take_along_axis(nearest, itself_last[:, :count], axis=1)
    offsets = X[nearest] - X[rows, None]
    basis = np.concatenate([np.ones((n_rows, count, 1)), offsets], axis=2)
    gram, slopes = basis.mT @ basis, np.arange(1, n_inputs + 1)
    gram[:, slopes, slopes] += 0.02 * count * (offsets**2).mean((1, 2))[:, None] + 1e-9
    shares = (basis @ np.linalg.inv(gram)[:, :, :1])[..., 0]
    return abs(y[rows] - (shares * y[nearest]).sum(1)) / np.sqrt(1 + (shares**2).sum(1))
