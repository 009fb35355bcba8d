"""The Kernel lab's data sets."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from model.arrays import Floats


@dataclass(frozen=True, eq=False)
class Dataset:
    x: Floats
    y: Floats
    x_label: str = "x"
    y_label: str = "y"
    credit: str = ""


def _noisy(
    curve: Callable[[Floats], np.ndarray], count: int, noise: float, low: float = -2, high: float = 2
) -> Dataset:
    rng = np.random.default_rng(1)
    x = rng.uniform(low, high, count)
    return Dataset(x, curve(x) + rng.normal(0, noise, count))


def _motorcycle() -> Dataset:
    with (files("dashboard") / "data" / "mcycle.csv").open() as table:
        time, acceleration = np.loadtxt(table, delimiter=",", skiprows=1, unpack=True)
    credit = "Crash-test data from Silverman (1985), by way of R's MASS package."
    return Dataset(time, acceleration, "Time after impact (ms)", "Head acceleration (g)", credit)


DATASETS = {
    "Peak": _noisy(lambda x: np.sin(x) + 2 * np.exp(-30 * x**2), 250, 0.2),
    "Step": _noisy(lambda x: 2.0 * (x > 0), 250, 0.2),
    "Doppler": _noisy(lambda x: np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.05)), 1000, 0.04, 0, 1),
    "Line": _noisy(lambda x: x, 250, 0.3),
    "Motorcycle": _motorcycle(),
}
