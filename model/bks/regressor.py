"""Bayesian Kernel Shaping as a scikit-learn regressor."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from model.arrays import Floats
from model.bks import em, published
from model.bks.em import MAX_WIDTH, Prior, Shapes
from model.bks.explanation import Explanation
from model.bks.local import shape
from model.bks.process import Process
from model.bks.sample import FEWEST_ROWS, Sample
from model.bks.survey import trust
from model.bks.training import shaped_process

MOST_INPUTS = 100
USUAL_N0, PUBLISHED_N0 = 30, 1000  # with a weaker prior, the published EM rejects every row of two-input data
POWERS = range(1, 9)
ENGINES = {"gp": em.shape_kernels, "local": em.shape_kernels, "published": published.shape_kernels}


@dataclass(frozen=True, eq=False)
class LocalFits:
    """What was learned at each of n queries with d inputs."""

    mean: Floats  # (n,) the prediction
    mean_std: Floats  # (n,) its uncertainty
    noise_std: Floats  # (n,)
    slope: Floats  # (n, d) its slopes
    width: Floats  # (n, d) the bandwidth h^(-1/2r): how far away the kernel falls to one half
    level: Floats  # (n,) the EM's local line at the query
    support: Floats  # (n,) the sum of that line's sample weights

    @property
    def std(self) -> Floats:
        """Of a new observation."""
        return np.hypot(self.mean_std, self.noise_std)


class BKSRegressor(RegressorMixin, BaseEstimator):
    """Regression that learns how closely to look at every point, and sets outliers aside.

    `set_params` takes effect without another `fit`.

    Parameters
    ----------
    a0 : The strength of the Gamma prior on the bandwidth h, counted in rows.
    width : The width that this prior expects, as a multiple of a cross-validated global width.
    noise : The prior noise SD, as a multiple of the SD estimated from neighbouring rows.
    n0 : The strength of the noise prior, counted in rows. By default 30, or 1,000 for the published EM.
    r : The kernel is 1 / (1 + h dx^2r). A larger r gives it a flatter top and steeper sides.
    method : "gp" makes the bandwidths the length scales of a Gaussian process. "local" fits a model at each query.
        "published" does so by the paper's EM, which fits poorly.
    """

    def __init__(
        self,
        a0: float = 1.0,
        width: float = 1.4,
        noise: float = 1.0,
        n0: float | None = None,
        r: int = 2,
        method: str = "gp",
    ) -> None:
        self.a0, self.width, self.noise, self.n0, self.r, self.method = a0, width, noise, n0, r, method

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_settings()
        inputs, targets = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=FEWEST_ROWS)
        if inputs.shape[1] > MOST_INPUTS:
            raise ValueError(
                f"X can have up to {MOST_INPUTS} columns, not {inputs.shape[1]}: a local line's cost is cubic in them."
            )
        self.sample_ = Sample.of(inputs, targets.astype(float))
        self._last_process: list[tuple[Prior, Process]] = []
        if self.method == "gp":
            self._process()
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The mean at each row of X, and with `return_std` the SD of a new observation there."""
        mean, mean_std, noise_std = self._moments(self._queries(X))
        return (mean, np.hypot(mean_std, noise_std)) if return_std else mean

    def predict_interval(self, X: ArrayLike, coverage: float = 0.95) -> Floats:
        """(n, 2): the limits within which that share of new observations should fall."""
        if not 0 < coverage < 1:
            raise ValueError(f"coverage must be between 0 and 1, such as 0.95, not {coverage}.")
        mean, std = self.predict(X, return_std=True)
        return mean[:, None] + np.outer(std, [-1, 1]) * ndtri(0.5 + coverage / 2)

    def slopes(self, X: ArrayLike) -> Floats:
        """(n, d): how fast the prediction changes with each input."""
        return self._slopes(self._queries(X))

    def local_fits(self, X: ArrayLike) -> LocalFits:
        """The prediction, its uncertainty and slopes, and the bandwidths at each row of X."""
        queries = self._queries(X)
        sample, shapes = self.sample_, self._shapes(queries)
        learned = *self._moments(queries, shapes), self._slopes(queries, shapes), sample.units.widths(shapes.h, self.r)
        return LocalFits(*learned, sample.units.targets(shapes.line[:, 0]), shapes.support)

    def explain(self, query: ArrayLike) -> Explanation:
        """The local model at one point, which has a value for each input."""
        prior = self._prior()
        if hasattr(query, "keys"):  # a row of a DataFrame, whose names must match
            validate_data(self, pd.DataFrame([query] if np.ndim(query) < 2 else query), reset=False)
        point = np.array(query, dtype=float).ravel()
        if point.shape != (self.n_features_in_,) or not np.isfinite(point).all():
            raise ValueError(f"query must be {self.n_features_in_} finite number(s), not {query!r}.")
        return Explanation(self.sample_, prior, point, ENGINES[self.method])

    @property
    def outlier_scores_(self) -> Floats:
        """How many SDs each training row lies from what the GP expects of it, given the others."""
        return self._process().misses[self.sample_.places]

    @property
    def sample_weights_(self) -> Floats:
        """The probability that each training row is no outlier."""
        return trust(self.outlier_scores_)

    @property
    def prior_width_(self) -> Floats:
        """The width that the prior expects along each input, in that input's units."""
        check_is_fitted(self)
        return self.width * self.sample_.pilot * self.sample_.units.x_scale

    @property
    def max_width_(self) -> Floats:
        """The widest that a kernel can grow along each input, which makes it as good as global."""
        check_is_fitted(self)
        return MAX_WIDTH * self.sample_.units.x_scale

    @property
    def b0_(self) -> Floats:
        """The rate of the Gamma prior on h for each input, in that input's units."""
        return self.a0 * self.prior_width_ ** (2 * self.r)

    def _prior(self) -> Prior:
        check_is_fitted(self)
        self._check_settings()
        n0 = self.n0 or (PUBLISHED_N0 if self.method == "published" else USUAL_N0)
        b0 = self.a0 * (self.width * self.sample_.pilot) ** (2 * self.r)
        return Prior(float(self.a0), float(b0), float(n0), int(self.r), float(self.noise), em.RECIPE)

    def _process(self) -> Process:
        prior = self._prior()
        process = dict(self._last_process).get(prior) or shaped_process(self.sample_, prior)
        self._last_process[:] = [(prior, process)]
        return process

    def _queries(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        self._check_settings()
        return self.sample_.units.points(validate_data(self, X, dtype=float, reset=False))

    def _shapes(self, queries: Floats) -> Shapes:
        return shape(self.sample_, self._prior(), queries, ENGINES[self.method])[0]

    def _moments(self, queries: Floats, shapes: Shapes | None = None) -> tuple[Floats, Floats, Floats]:
        if self.method == "gp":
            mean, variance, noise = self._process().predict(queries.T)
        else:
            shapes = shapes or self._shapes(queries)
            mean, variance, noise = shapes.mean, shapes.mean_variance, shapes.noise
        return (
            self.sample_.units.targets(mean),
            self.sample_.units.y_scale * np.sqrt(variance),
            self.sample_.units.y_scale * np.sqrt(noise),
        )

    def _slopes(self, queries: Floats, shapes: Shapes | None = None) -> Floats:
        if self.method == "gp":
            return self.sample_.units.slopes(self._process().slopes(queries.T).T)
        return self.sample_.units.slopes((shapes or self._shapes(queries)).slope)

    def _check_settings(self) -> None:
        for name in ("a0", "width", "noise", "n0")[: 3 if self.n0 is None else 4]:
            if not 0 < getattr(self, name) < np.inf:
                raise ValueError(f"{name} must be a positive number, not {getattr(self, name)}.")
        if self.method not in ENGINES:
            raise ValueError(f"method must be one of {', '.join(map(repr, ENGINES))}, not {self.method!r}.")
        if self.r not in POWERS:
            raise ValueError(f"r must be a whole number from {POWERS[0]} to {POWERS[-1]}, not {self.r}.")
