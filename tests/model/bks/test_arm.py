import numpy as np
import pytest

from model.bks import arm
from tests.model.irl.references import directional_derivative


def test_kinematics():
    np.testing.assert_allclose(
        arm.joints([0, np.pi / 2, np.pi / 2]), [[0, 0], [1, 0], [1, 0.8], [0.4, 0.8]], atol=1e-12
    )
    numeric = [directional_derivative(arm.hand, arm.REST, joint) for joint in np.eye(3)]
    np.testing.assert_allclose(arm.true_jacobian(arm.REST).T, numeric, atol=1e-8)


@pytest.mark.parametrize("method", ["local", "gp"])
def test_it_learns_to_follow_the_figure_and_feedback_alone_does_not(method):
    def error(jacobian):
        return arm.follow(jacobian, arm.figure_of_eight()).error / arm.FIGURE_WIDTH

    learned = arm.learn_jacobian(*arm.random_movements(300, seed=100), method=method)
    assert error(arm.true_jacobian) < error(learned) < 0.02 < error(lambda _: arm.true_jacobian(arm.REST + 0.4))


def test_a_target_out_of_reach_leaves_the_arm_stretched_towards_it():
    motion = arm.follow(arm.true_jacobian, np.tile([0, 9], (150, 1)))
    assert arm.hand(motion.angles[-1]) == pytest.approx([0, 2.35], abs=0.3)
    assert (abs(motion.angles - arm.REST) <= arm.RANGE + 1e-12).all()


def test_the_other_joints_make_up_for_one_at_its_limit():
    posture = np.add(arm.REST, [arm.RANGE, 0.9, 0.5])
    motion = arm.follow(arm.true_jacobian, np.tile(arm.hand(posture), (200, 1)))
    assert arm.hand(motion.angles[-1]) == pytest.approx(arm.hand(posture), abs=0.01)
