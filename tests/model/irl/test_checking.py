import numpy as np
import pytest

from model import irl

GRID = irl.Grid(9, 9)
TO_ONE_GOAL = [GRID.route(start, (4, 4)) for start in ((0, 0), (0, 8), (8, 8), (8, 0), (0, 3), (8, 5))]
CROSSING = [GRID.route((row, 0), (row, 8))[::way] for row in range(9) for way in (1, -1)]


def fitted(paths):
    return irl.fit(irl.DGPIRL(), GRID.task, GRID.demos(paths))


def test_the_scores_are_those_worked_out_by_hand():
    mdp = irl.MDP(np.eye(2)[[[0, 1], [1, 0]]])  # action 0 stays, and action 1 swaps
    fit = irl.fit(irl.MaxEnt(), irl.Task(mdp, [[0], [1]]), irl.Demos([[(0, 1), (1, 0), (1, 0), (1, 0)]]))
    held_out = irl.Demos([[(0, 1), (1, 0)]] * 5)
    check = irl.check_fit(fit, held_out)
    # The overall frequencies are 2/3 and 1/3, and they count as two more steps in each context.
    assert check.frequencies == pytest.approx(np.log([(1 + 2 / 3) / 3, (3 + 4 / 3) / 5]).mean())
    assert check.previous_move == pytest.approx(np.log([(1 + 2 / 3) / 3, (1 + 4 / 3) / 3]).mean())
    assert check.uniform == pytest.approx(-np.log(2))
    assert check.reward == pytest.approx(np.log(fit.policy[[0, 1], [1, 0]]).mean())
    assert check.reward == pytest.approx(irl.held_out_likelihood(mdp, held_out, fit.reward))
    assert check.n_steps == 10


def test_paths_to_one_goal_are_explained_and_crossing_ones_are_not():
    good = irl.check_fit(fitted(TO_ONE_GOAL))
    assert not good.explains_little
    assert f"chance of {np.exp(good.reward):.0%}" in good.sentence
    poor = irl.check_fit(fitted(CROSSING))
    assert poor.explains_little
    assert poor.previous_move > poor.reward + 0.3
    assert "explains little" in poor.sentence and "previous move" in poor.sentence


def test_added_stays_count_for_nothing():
    fit = fitted(TO_ONE_GOAL)
    check = irl.check_fit(fit, fit.demos)
    assert check.moves_only
    assert check.n_steps == sum(len(path) - 1 for path in TO_ONE_GOAL)
    assert check.uniform == pytest.approx(-np.log(4))
    assert irl.check_fit(fit, irl.Demos(path[: -GRID.stays] for path in fit.demos.paths)) == check


def test_cross_validation_is_not_flattered_by_memorising():
    demos = irl.sample_demos(GRID.task.mdp, np.full((81, 5), 0.2), 9, 10)
    fit = irl.fit(irl.MaxEnt(), irl.Task(GRID.task.mdp, np.eye(81)), demos)
    assert not irl.check_fit(fit, held_out=demos).explains_little
    assert irl.check_fit(fit).explains_little


def test_unavailable_actions_and_terminal_states_are_not_choices():
    mdp = irl.MDP(np.eye(3)[[[0, 1, 2]] * 3], available=[[1, 1, 1], [0, 1, 1], [1, 1, 1]], terminal=[0, 0, 1])
    demos = irl.Demos([[(0, 1), (1, 2), (2, 0), (2, 0)]] * 6)
    check = irl.check_fit(irl.fit(irl.MaxEnt(), irl.Task(mdp, np.eye(3)), demos))
    assert check.n_steps == 12
    assert check.uniform == pytest.approx(-np.log(6) / 2)


@pytest.mark.parametrize(("paths", "n_fits"), [([GRID.route((0, 0), (8, 8))], 3), (TO_ONE_GOAL[:2], 2), (CROSSING, 3)])
def test_every_move_is_held_out_once_in_a_few_fits(paths, n_fits):
    steps = []
    check = irl.check_fit(fitted(paths), on_step=steps.append)
    assert check.n_steps == sum(len(path) - 1 for path in paths)
    assert sum(step.index == 0 for step in steps) == n_fits


def test_without_a_score_it_says_why():
    def cancel(_step):
        raise StopIteration

    too_few = irl.check_fit(fitted(TO_ONE_GOAL[:1]))
    assert "at least 10" in too_few.sentence and "have 8" in too_few.sentence
    cancelled = irl.check_fit(fitted(TO_ONE_GOAL), on_step=cancel)
    assert "cancelled" in cancelled.sentence
    assert np.isnan(cancelled.reward) and not cancelled.explains_little


def test_a_loaded_fit_is_checked_as_the_original(tmp_path):
    fit = fitted(TO_ONE_GOAL)
    irl.save_fit(fit, tmp_path / "fit.json")
    assert irl.check_fit(irl.load_fit(tmp_path / "fit.json")) == irl.check_fit(fit)


def test_bad_arguments_are_named():
    fit = fitted(TO_ONE_GOAL)
    with pytest.raises(TypeError, match=r"grid\.demos"):
        irl.check_fit(fit, TO_ONE_GOAL)
    with pytest.raises(ValueError, match="folds must be a whole number, 2 or more"):
        irl.check_fit(fit, folds=1)
    with pytest.raises(ValueError, match="Demonstration 0, step 0"):
        irl.check_fit(fit, irl.Demos([[(0, 1), (40, 1)]]))
