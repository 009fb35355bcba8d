import numpy as np
import pytest

from model import irl
from tests.model.irl.references import random_mdp


def test_rollouts_follow_the_goal_when_it_moves():
    mdp = irl.Grid(5, 5).task.mdp
    for goal in (0, 18):
        policy = irl.soft_value_iteration(mdp, np.where(np.arange(25) == goal, -5, -50)).policy
        assert {path[-1, 0] for path in irl.sample_demos(mdp, policy, count=10, length=12).paths} == {goal}
        assert irl.likeliest_path(mdp, policy, 12)[-1] == goal


def test_samples_match_the_policy_and_stop_at_terminal_states():
    rng = np.random.default_rng(0)
    mdp = random_mdp(rng, 0.9)
    policy = irl.soft_value_iteration(mdp, rng.normal(size=(7, 3))).policy
    counts = irl.sample_demos(mdp, policy, count=1500, length=3).counts(mdp)
    assert not counts[6].any()
    np.testing.assert_allclose(counts[:6] / counts[:6].sum(1, keepdims=True), policy[:6], atol=0.07)


def test_a_bad_policy_is_refused():
    with pytest.raises(ValueError, match="distribution"):
        irl.sample_demos(irl.Grid(2, 2).task.mdp, np.ones((4, 5)), 1, 1)
