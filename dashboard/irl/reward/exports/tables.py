"""The Reward lab's results as CSV."""

import numpy as np

from dashboard.irl.case import Case
from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.reward.exports import fitted
from dashboard.irl.reward.state import RewardState
from dashboard.saving import tables
from model import irl


def reward_table(lab: RewardState) -> bytes:
    """A line for each open state, or each link. Trips share no policy, so they get no value or policy columns."""
    fit = fitted(lab)
    case = lab.case
    columns = _link_columns(case) if isinstance(case, OwnNetwork) else _state_columns(case)
    blocks = {"reward": fit.reward}
    if not case.has_trips:
        soft = irl.soft_value_iteration(fit.task.mdp, fit.reward)
        blocks |= {"value": soft.value, "policy": soft.policy}
    if fit.latent is not None:
        blocks |= {f"latent_{number}": each for number, each in enumerate(np.moveaxis(fit.latent, -1, 0))}
    for name, block in blocks.items():
        if block.ndim == 1:
            columns[name] = block
        else:
            columns |= {f"{name}_{move}": each for move, each in zip(case.action_names, block.T, strict=True)}
    return tables.as_csv((name, column[~case.walls]) for name, column in columns.items())


def _state_columns(case: Case) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {"state": np.arange(len(case.walls))}
    if case.grid:
        columns |= {"row": case.grid.cells[:, 0], "column": case.grid.cells[:, 1]}
    return columns | {"x": case.coordinates[:, 0], "y": case.coordinates[:, 1]}


def _link_columns(case: OwnNetwork) -> dict[str, np.ndarray]:
    network = case.network
    names = np.fromiter(map(network.graph.name, range(network.n_states)), object)
    return {"link": np.arange(len(network.edges)), "from": names[network.edges[:, 0]], "to": names[network.edges[:, 1]]}


def fixes_table(lab: RewardState) -> bytes:
    """The tracks' own rows and columns, and then each fix's cell, why it was left out if it was, and its reward."""
    assert lab.fixes
    frame = lab.fixes.frame
    ours = [name for name in frame if name.startswith("state")][-1]  # the user may have a column of that name too
    states = frame[ours].to_numpy(float, na_value=np.nan)
    rewards = np.where(np.isnan(states), np.nan, fitted(lab).reward[np.nan_to_num(states).astype(int)])
    return tables.as_csv([*frame.apply(tables.as_written).items(), ("reward", rewards)])
