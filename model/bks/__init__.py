"""Bayesian Kernel Shaping: regression with a learned bandwidth at every point.

Shapes are written with N training rows, d inputs and n queries. Around each query, a row that lies dx away along one
input is weighed by the kernel 1 / (1 + h dx^2r). EM learns the bandwidth h, whose prior is Gamma(a0, b0). The kernel's
*width*, h^(-1/2r), is how far away it falls to one half.
"""

from model.bks import arm
from model.bks.local.explanation import Explanation, LocalModel
from model.bks.regressor import BKSRegressor
from model.bks.saving import load_regressor, save_regressor
from model.bks.target import LocalFits

__all__ = ["BKSRegressor", "Explanation", "LocalFits", "LocalModel", "arm", "load_regressor", "save_regressor"]
