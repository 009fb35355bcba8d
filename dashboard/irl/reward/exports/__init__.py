"""The Reward lab's results as files: tables, a script and slides."""

from dashboard.irl.reward.state import RewardState
from model import irl


def fitted(lab: RewardState) -> irl.Fit:
    """Wait for the lab's fit. Raises a ValueError if there is nothing to fit."""
    fit = lab.fit
    if fit is None:
        raise ValueError("There is no fit yet, since there are no demonstrations.")
    return fit
