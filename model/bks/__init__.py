"""Bayesian Kernel Shaping: regression with a learned bandwidth at every point."""

from model.bks import arm
from model.bks.local.explanation import Explanation, LocalModel
from model.bks.regressor import BKSRegressor
from model.bks.saving import load_regressor, save_regressor
from model.bks.target import LocalFits

__all__ = ["BKSRegressor", "Explanation", "LocalFits", "LocalModel", "arm", "load_regressor", "save_regressor"]
