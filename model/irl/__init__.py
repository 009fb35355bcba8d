"""Inverse reinforcement learning on tabular MDPs.

Make a `Task` and some `Demos` or `Trips`, and give them to `fit` with a reward model: `DGPIRL`, `GPIRL` or `MaxEnt`.

Shapes are written with S states, A actions, F features and T steps of a path. A reward is (S,) or (S, A), or on a
network (E,), for its E edges.
"""

from model.irl.dgp import DGPIRL
from model.irl.fitting.checking import check_fit
from model.irl.fitting.fit import Fit, fit
from model.irl.fitting.steps import Step
from model.irl.fitting.verdicts import Check
from model.irl.gpirl import GPIRL
from model.irl.likelihood import log_likelihood
from model.irl.maxent import MaxEnt
from model.irl.mdp import MDP, Demos, Task
from model.irl.metrics import held_out_likelihood, optimal_policy, regret, value_difference
from model.irl.planning import SoftSolution, shaped, soft_sweeps, soft_value_iteration
from model.irl.rollouts import likeliest_path, sample_demos
from model.irl.saving import load_fit, save_fit
from model.irl.sweeps import sweep, transfer
from model.irl.trips.forecast import Forecast
from model.irl.trips.network import Network
from model.irl.trips.trips import Trips
from model.irl.worlds.binary import binary_world
from model.irl.worlds.grid import Grid
from model.irl.worlds.highway import highway
from model.irl.worlds.objects import object_world
from model.irl.worlds.square import square
from model.irl.worlds.world import World
lazy from model.irl.readers import (
    read_demos,
    read_features,
    read_map,
    read_network,
    read_places,
    read_tracks,
    read_trips,
)

__all__ = [
    "DGPIRL",
    "GPIRL",
    "MDP",
    "Check",
    "Demos",
    "Fit",
    "Forecast",
    "Grid",
    "MaxEnt",
    "Network",
    "SoftSolution",
    "Step",
    "Task",
    "Trips",
    "World",
    "binary_world",
    "check_fit",
    "fit",
    "held_out_likelihood",
    "highway",
    "likeliest_path",
    "load_fit",
    "log_likelihood",
    "object_world",
    "optimal_policy",
    "read_demos",
    "read_features",
    "read_map",
    "read_network",
    "read_places",
    "read_tracks",
    "read_trips",
    "regret",
    "sample_demos",
    "save_fit",
    "shaped",
    "soft_sweeps",
    "soft_value_iteration",
    "square",
    "sweep",
    "transfer",
    "value_difference",
]
