"""Bayesian Kernel Shaping as a scikit-learn regressor."""

from copy import copy
from dataclasses import fields
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from model.arrays import Floats, finite
from model.bks.local import em
from model.bks.local.em import MAX_WIDTH, Prior
from model.bks.local.explanation import Explanation
from model.bks.preparation import USUAL_A0, USUAL_N0, USUAL_R, USUAL_WIDTH, Preparation, prepare
from model.bks.sample import FEWEST_ROWS, Sample, Table
from model.bks.target import ENGINES, LocalFits, Target

MOST_INPUTS = 100
PUBLISHED_N0 = 1000  # with a weaker prior, the published EM rejects every row of two-input data
POWERS = range(1, 9)
OUTLIERS = ("auto", "set aside", "keep")


class BKSRegressor(RegressorMixin, BaseEstimator):
    """Regression that learns how closely to look at every point, and tells outliers from a skewed target's tail.

    `set_params` takes effect without another `fit`. Below, n counts queries, N training rows and d inputs. With k
    targets, each is fitted by itself, and results gain an axis of length k after that of n or N, or else in front.

    Parameters
    ----------
    a0 : The strength of the Gamma prior on the bandwidth h, counted in rows.
    width : The width that this prior expects, as a multiple of a cross-validated global width.
    noise : The prior noise SD, as a multiple of the SD estimated from neighbouring rows.
    n0 : The strength of the noise prior, counted in rows. By default 30, or 1,000 for the published EM.
    r : The kernel is 1 / (1 + h dx^2r). A larger r gives it a flatter top and steeper sides.
    method : "gp" makes the bandwidths the length scales of a Gaussian process. "local" fits a model at each query.
        "published" does so by the paper's EM, which fits poorly.
    outliers : What becomes of rows far from the bulk. "set aside" ignores them, and "keep" counts them as the target's
        tail. "auto" keeps them if the bulk is skewed, all but those that a wide gap parts from the tail.

    Attributes
    ----------
    settings_ : The parameters as they were when it was fitted.
    outliers_ : What was decided: "set aside" or "keep".
    set_aside_ : (N,) whether each training row was set aside.
    sample_weights_ : (N,) the probability that each is no outlier.
    outlier_scores_ : (N,) how many SDs each lies from what the other rows suggest.
    nonnegative_ : Whether the target plainly cannot go below 0. Then neither the mean nor the band does.
    prior_width_ : (d,) the width that the prior expects along each input, in that input's units.
    max_width_ : (d,) the widest that a kernel can grow, which makes it as good as global.
    b0_ : (d,) the rate of the Gamma prior on h, in the inputs' units.
    """

    def __init__(
        self,
        a0: float = USUAL_A0,
        width: float = USUAL_WIDTH,
        noise: float = 1.0,
        n0: float | None = None,
        r: int = USUAL_R,
        method: str = "gp",
        outliers: str = "auto",
    ) -> None:
        self.a0 = a0
        self.width = width
        self.noise = noise
        self.n0 = n0
        self.r = r
        self.method = method
        self.outliers = outliers

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from N training rows, and return the regressor.

        Parameters
        ----------
        X : (N, d) inputs, with d up to 100.
        y : (N,), or (N, k) for k targets.
        sample_weight : (N,). Only the ratios matter, and 0 leaves a row out.
        """
        self._check_settings()
        inputs, targets = validate_data(
            self, X, y, dtype=float, y_numeric=True, multi_output=True, ensure_min_samples=FEWEST_ROWS
        )
        if inputs.shape[1] > MOST_INPUTS:
            raise ValueError(
                f"X can have up to {MOST_INPUTS} columns, not {inputs.shape[1]}: a local line's cost is cubic in them."
            )
        weights = _checked_weights(sample_weight, len(inputs))
        columns = finite(targets, "y").reshape(len(inputs), -1).T
        self._fit_prepared([prepare(Table(inputs, column, weights), self.outliers) for column in columns])
        return self

    def set_params(self, **params: Any) -> Self:
        """A fitted regressor is refitted at once. Unless `outliers` changes, it reuses all that no prior affects."""
        if not hasattr(self, "targets_"):
            return super().set_params(**params)
        trial = type(self)(**self.get_params()).set_params(**params)
        trial._check_settings()  # on an unfitted copy, so that a refusal changes nothing
        super().set_params(**params)
        if self.outliers != self.settings_["outliers"]:
            self._fit_prepared([prepare(target.prepared.given_rows(), self.outliers) for target in self.targets_])
        elif self.get_params() != self.settings_:
            self._fit_prepared([target.prepared for target in self.targets_])
        return self

    def with_params(self, **params: Any) -> Self:
        """A new fitted regressor, as `set_params` would make this one, which is left as it is."""
        check_is_fitted(self)
        return copy(self).set_params(**params)

    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """(n,): the conditional mean at each row of the (n, d) X.

        With `return_std`, it also returns the (n,) SD of a new observation there, which includes the noise.
        """
        inputs = self._checked_inputs(X)
        moments = [target.moments(inputs) for target in self.targets_]
        mean = _joined([each.mean for each in moments])
        return (mean, _joined([each.std for each in moments])) if return_std else mean

    def predict_interval(self, X: ArrayLike, coverage: float = 0.95) -> Floats:
        """(n, 2): the lower and upper limits for a new observation at each row of the (n, d) X.

        The share `coverage` should fall within them, and equal shares beyond each. They follow a skewed target's tail.
        """
        _check_coverage(coverage)
        inputs = self._checked_inputs(X)
        return _joined([target.band(target.moments(inputs), coverage) for target in self.targets_])

    def slopes(self, X: ArrayLike) -> Floats:
        """(n, d): how fast the prediction changes with each input, at each row of the (n, d) X."""
        inputs = self._checked_inputs(X)
        return _joined([target.slopes(inputs) for target in self.targets_])

    def local_fits(self, X: ArrayLike, coverage: float = 0.95) -> LocalFits:
        """The prediction, its uncertainty, band and slopes, and the bandwidths, at each row of the (n, d) X.

        `coverage` is the band's, as in `predict_interval`.
        """
        _check_coverage(coverage)
        inputs = self._checked_inputs(X)
        fits = [target.local_fits(inputs, coverage) for target in self.targets_]
        joined = {field.name: _joined([getattr(each, field.name) for each in fits]) for field in fields(LocalFits)}
        return LocalFits(**joined)

    def explain(self, query: ArrayLike, target: int = 0) -> Explanation:
        """The local model at one (d,) query: its kernel, its line, and each row's weight, iteration by iteration.

        `target` is the column of y to explain.
        """
        check_is_fitted(self)
        if target not in range(len(self.targets_)):
            raise ValueError(f"target must be a column of y, from 0 to {len(self.targets_) - 1}, not {target!r}.")
        if hasattr(query, "keys"):  # a row of a DataFrame, whose names must match
            validate_data(self, pd.DataFrame([query] if np.ndim(query) < 2 else query), reset=False)
        point = np.array(query, dtype=float).ravel()
        if point.shape != (self.n_features_in_,) or not np.isfinite(point).all():
            raise ValueError(f"query must be {self.n_features_in_} finite number(s), not {query!r}.")
        return self.targets_[target].explain(point)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _fit_prepared(self, preparations: list[Preparation]) -> None:
        self._adopt([Target.fitted(each, self._prior(each.sample), self.method) for each in preparations])

    def _adopt(self, targets: list[Target]) -> None:
        """Sets the fitted attributes. Each is replaced and none is altered, since copies share them."""
        self.settings_ = self.get_params()
        self.targets_ = tuple(targets)
        self.outliers_ = _joined(["set aside" if target.tail is None else "keep" for target in targets], axis=0)
        self.nonnegative_ = _joined([target.prepared.is_nonnegative for target in targets], axis=0)
        self.outlier_scores_ = _joined([target.outlier_scores() for target in targets])
        self.sample_weights_ = _joined([target.trust() for target in targets])
        self.set_aside_ = self.sample_weights_ < 0.5
        samples = [target.sample for target in targets]
        self.max_width_ = _joined([MAX_WIDTH * each.units.x_scale for each in samples], axis=0)
        self.prior_width_ = _joined([self.width * each.pilot * each.units.x_scale for each in samples], axis=0)
        with np.errstate(over="ignore"):  # b0 is only shown, and large units may make it infinite
            self.b0_ = self.a0 * self.prior_width_ ** (2 * self.r)

    def _prior(self, sample: Sample) -> Prior:
        n0 = self.n0 or (PUBLISHED_N0 if self.method == "published" else USUAL_N0)
        b0 = self.a0 * (self.width * sample.pilot) ** (2 * self.r)
        return Prior(
            a0=float(self.a0), b0=float(b0), n0=float(n0), r=int(self.r), noise=float(self.noise), recipe=em.RECIPE
        )

    def _checked_inputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False)

    def _check_settings(self) -> None:
        positive = ("a0", "width", "noise") if self.n0 is None else ("a0", "width", "noise", "n0")
        for name in positive:
            if not 0 < getattr(self, name) < np.inf:
                raise ValueError(f"{name} must be a positive number, not {getattr(self, name)}.")
        for name, choices in (("method", tuple(ENGINES)), ("outliers", OUTLIERS)):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {getattr(self, name)!r}.")
        if self.r not in POWERS:
            raise ValueError(f"r must be a whole number from {POWERS[0]} to {POWERS[-1]}, not {self.r}.")


def _joined(per_target: list, axis: int = 1) -> Any:
    """One target's result as it is, or several along a new axis."""
    return per_target[0] if len(per_target) == 1 else np.stack(per_target, axis)


def _check_coverage(coverage: float) -> None:
    if not 0 < coverage < 1:
        raise ValueError(f"coverage must be between 0 and 1, such as 0.95, not {coverage}.")


def _checked_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = finite(np.asarray(sample_weight), "sample_weight")
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},), one for each row, not {weights.shape}.")
    if weights.min() < 0:
        raise ValueError(f"sample_weight[{weights.argmin()}] is {weights.min()}: it must be 0 or more.")
    if np.count_nonzero(weights) < FEWEST_ROWS:
        raise ValueError(
            f"A fit needs {FEWEST_ROWS} rows whose sample_weight is above zero, not {np.count_nonzero(weights)}."
        )
    return weights
