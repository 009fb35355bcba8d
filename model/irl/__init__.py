"""Inverse reinforcement learning on tabular MDPs."""

from model.irl.dgp import DGPIRL
from model.irl.fitting import Fit, Step, fit
from model.irl.likelihood import log_likelihood
from model.irl.maxent import MaxEnt
from model.irl.mdp import MDP, Demos, Task
from model.irl.planning import SoftSolution, soft_value_iteration
from model.irl.rollouts import likeliest_path, sample_demos
from model.irl.worlds.grid import Grid

__all__ = [
    "DGPIRL",
    "MDP",
    "Demos",
    "Fit",
    "Grid",
    "MaxEnt",
    "SoftSolution",
    "Step",
    "Task",
    "fit",
    "likeliest_path",
    "log_likelihood",
    "sample_demos",
    "soft_value_iteration",
]
