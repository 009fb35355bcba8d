"""Bayesian Kernel Shaping: local regression with a learned bandwidth at every query."""

from model.bks.local import Explanation, LocalFits
from model.bks.regressor import BKSRegressor

__all__ = ["BKSRegressor", "Explanation", "LocalFits"]
