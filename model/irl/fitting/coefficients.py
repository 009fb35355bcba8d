"""A linear reward in the units of its features."""

import numpy as np

from model.arrays import Floats
from model.irl.likelihood import AnyLikelihood
from model.irl.maxent import LinearReward
from model.irl.rewards import Blocks, Start, shape_of


class Coefficients:
    """The coefficients of a fitted linear start, with their standard errors. `features` are the task's."""

    def __init__(self, start: Start, parameters: Blocks, features: Floats) -> None:
        linear = shape_of(start)
        if not isinstance(linear, LinearReward):
            raise AttributeError("Only a fit of MaxEnt has coefficients. This one has `relevance`.")
        self._has_prior = start.has_prior
        self._weights = np.hstack([parameters[name] for name in start.weights])
        self._basis = start.evaluate(parameters).jacobian()
        self._from_weights = linear.gain[:, None] * np.eye(len(linear.gain), len(self._weights))  # (F, weights)
        if "level" in start.weights and not linear.gain.all():
            self._give_level_to_a_constant(linear.gain == 0, features)

    def values(self) -> Floats:
        """(F,): the reward for a unit of each feature."""
        return self._from_weights @ self._weights

    def standard_errors(self, likelihood: AnyLikelihood) -> Floats:
        """(F,): from observed scores (Berndt, Hall, Hall and Hausman, 1974; for trips, a sandwich) and the prior."""
        directions = np.moveaxis(self._basis, -1, 0)
        information = likelihood.information(self._basis @ self._weights, directions, observed=True)
        prior_precision = 1.0 if self._has_prior else 1e-12
        covariance = np.linalg.inv(information + prior_precision * np.eye(len(information)))
        return np.sqrt(abs(np.diag(self._from_weights @ covariance @ self._from_weights.T)))

    def _give_level_to_a_constant(self, is_constant: np.ndarray, features: Floats) -> None:
        """The first constant feature that is not 0 becomes the intercept, so that features @ values() is the reward."""
        first = features.reshape(-1, len(is_constant))[0]  # any one row will do
        columns = np.flatnonzero(is_constant & (first != 0))
        if len(columns):
            intercept = self._basis.reshape(-1, len(self._weights))[0] - first @ self._from_weights
            self._from_weights[columns[0]] = intercept / first[columns[0]]
