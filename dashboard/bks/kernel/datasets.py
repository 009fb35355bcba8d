"""The Kernel lab's data sets."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Floats, finite

MOST_POINTS = 20_000
LARGEST_VALUE = 1e30
WET_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Dataset:
    """n points with one input or two. It is compared by identity, so that it is a cheap key for caches."""

    x: Floats  # (n,), or (n, 2) for two inputs
    y: Floats  # (n,)
    x_labels: tuple[str, ...] = ()
    y_label: str = "y"
    credit: str = ""
    truth: Callable[[Floats], np.ndarray] | None = None  # the noiseless y, as a function of an array shaped like x

    columns: tuple[str, ...] = ()  # of the table that the points came from: the inputs, and then the target
    left_out: tuple[str, ...] = ()  # the first of the table's rows that gave no point, and why
    n_left_out: int = 0

    @property
    def labels(self) -> tuple[str, ...]:
        """One for each input, and then the target's."""
        usual = ("x",) if self.x.ndim == 1 else ("x₁", "x₂")
        return *(self.x_labels or usual), self.y_label

    @property
    def inputs(self) -> Floats:
        """x as an (n, d) array, even if d is 1."""
        return self.x[:, None] if self.x.ndim == 1 else self.x


def checked_points(x: ArrayLike, y: ArrayLike, most: int = MOST_POINTS) -> Dataset:
    """A data set from (n,) or (n, 2) x and (n,) y, or a ValueError if the lab cannot show them."""
    inputs, targets = np.atleast_1d(finite(x, "x"), finite(y, "y").squeeze())
    if inputs.size == targets.size:
        inputs = inputs.ravel()
    if inputs.shape[1:] not in ((), (2,)) or inputs.shape[:1] != targets.shape or not len(inputs):
        raise ValueError(
            f"x (one column or two) and y must be equally long, not shapes {inputs.shape} and {targets.shape}."
        )
    if len(inputs) > most:
        raise ValueError(f"The lab shows up to {most:,} points, not {len(inputs):,}: use BKSRegressor.")
    check_magnitude(inputs)
    check_magnitude(targets)
    return Dataset(inputs, targets)


def check_magnitude(values: Floats) -> None:
    """Raise a ValueError if any value is too large to plot."""
    if abs(values).max(initial=0) > LARGEST_VALUE:
        raise ValueError(f"The lab shows numbers up to {LARGEST_VALUE:g}: change the units.")


def _noisy(
    curve: Callable[[Floats], np.ndarray], count: int | tuple[int, int], noise: float, low: float = -2, high: float = 2
) -> Dataset:
    rng = np.random.default_rng(1)
    x = rng.uniform(low, high, count)
    return Dataset(x, curve(x) + rng.normal(0, noise, len(x)), truth=curve)


def _cross(x: Floats) -> Floats:
    """Two ridges, one narrower than the other, under a bump."""
    a, b = x.T**2
    return np.max([np.exp(-10 * a), np.exp(-50 * b), 1.25 * np.exp(-5 * (a + b))], axis=0)


def _rainfall() -> Dataset:
    """Simulated: most days are dry, and the wet ones have a long tail."""

    def mean_depth(day: Floats) -> Floats:
        return 3 + 2.2 * np.cos(2 * np.pi * (day - 30) / 365)

    rng = np.random.default_rng(1)
    day = rng.uniform(0, 365, 1000)
    is_wet = rng.random(len(day)) < WET_SHARE
    depth = is_wet * rng.exponential(mean_depth(day) / WET_SHARE)
    return Dataset(day, depth, ("Day of the year",), "Rain (mm)", "The rain is simulated.", mean_depth)


def _motorcycle() -> Dataset:
    with (files("dashboard") / "data" / "mcycle.csv").open() as table:
        time, acceleration = np.loadtxt(table, delimiter=",", skiprows=1, unpack=True)
    credit = "Crash-test data from Silverman (1985), by way of R's MASS package."
    return Dataset(time, acceleration, ("Time after impact (ms)",), "Head acceleration (g)", credit)


DATASETS = {
    "Peak": _noisy(lambda x: np.sin(x) + 2 * np.exp(-30 * x**2), 250, 0.2),
    "Step": _noisy(lambda x: 2.0 * (x > 0), 250, 0.2),
    "Doppler": _noisy(lambda x: np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.05)), 1000, 0.04, 0, 1),
    "Line": _noisy(lambda x: x, 250, 0.3),
    "Sine": _noisy(lambda x: np.sin(3 * x), 250, 0.2),
    "Cross": _noisy(_cross, (500, 2), 0.1, -1, 1),
    "Rainfall": _rainfall(),
    "Motorcycle": _motorcycle(),
}
