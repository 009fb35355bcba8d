"""Bayesian Kernel Shaping as a scikit-learn regressor."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from model.arrays import Floats
from model.bks.em import MAX_WIDTH, Prior
from model.bks.local import Explanation, LocalFits, fit_locally
from model.bks.sample import Sample

FEWEST_ROWS = 5
POWERS = range(1, 9)


class BKSRegressor(RegressorMixin, BaseEstimator):
    """Local regression that learns its kernel's width at every query, and sets outliers aside.

    The priors act when predicting, so `set_params` takes effect without another `fit`.

    Parameters
    ----------
    a0 : The strength of the Gamma prior on the bandwidth h, counted in rows.
    width : The width that this prior expects, as a multiple of a cross-validated global width.
    noise : The prior noise SD, as a multiple of the SD estimated from neighbouring rows.
    n0 : The strength of the noise prior, counted in rows.
    r : The kernel is 1 / (1 + h dx^2r). A larger r gives it a flatter top and steeper sides.
    """

    def __init__(self, a0: float = 1.0, width: float = 1.4, noise: float = 1.0, n0: float = 30.0, r: int = 2) -> None:
        self.a0, self.width, self.noise, self.n0, self.r = a0, width, noise, n0, r

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_settings()
        inputs, targets = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=FEWEST_ROWS)
        self.sample_ = Sample(inputs, targets.astype(float))
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The mean at each row of X, and with `return_std` the SD of a new observation there."""
        fits = self.local_fits(X)
        return (fits.mean, fits.std) if return_std else fits.mean

    def local_fits(self, X: ArrayLike) -> LocalFits:
        """The prediction, its uncertainty, the bandwidths and the local line at each row of X."""
        prior = self._prior()
        return fit_locally(self.sample_, prior, self.noise, validate_data(self, X, dtype=float, reset=False))

    def explain(self, query: ArrayLike) -> Explanation:
        """The local model at one point, which has a value for each input."""
        prior, point = self._prior(), np.array(query, dtype=float).ravel()
        if point.shape != (self.n_features_in_,) or not np.isfinite(point).all():
            raise ValueError(f"query must be {self.n_features_in_} finite number(s), not {query!r}.")
        return Explanation(self.sample_, prior, self.noise, point)

    @property
    def prior_width_(self) -> Floats:
        """The width that the prior expects along each input, in that input's units."""
        check_is_fitted(self)
        return self.width * self.sample_.pilot * self.sample_.x_scale

    @property
    def max_width_(self) -> Floats:
        """The widest that a kernel can grow along each input, which makes it as good as global."""
        check_is_fitted(self)
        return MAX_WIDTH * self.sample_.x_scale

    @property
    def b0_(self) -> Floats:
        """The rate of the Gamma prior on h for each input, in that input's units."""
        return self.a0 * self.prior_width_ ** (2 * self.r)

    def _prior(self) -> Prior:
        check_is_fitted(self)
        self._check_settings()
        b0 = self.a0 * (self.width * self.sample_.pilot) ** (2 * self.r)
        return Prior(float(self.a0), float(b0), float(self.n0), int(self.r))

    def _check_settings(self) -> None:
        for name in ("a0", "width", "noise", "n0"):
            if not 0 < getattr(self, name) < np.inf:
                raise ValueError(f"{name} must be a positive number, not {getattr(self, name)}.")
        if self.r not in POWERS:
            raise ValueError(f"r must be a whole number from {POWERS[0]} to {POWERS[-1]}, not {self.r}.")
