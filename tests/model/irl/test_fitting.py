import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from weakref import WeakSet

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from model import irl
from model.irl.fitting import climbing, steps

GRID = irl.Grid(8, 9, terrain={"mud": np.eye(8, 9)})
DEMOS = GRID.demos([GRID.route((0, 3), (6, 7)), GRID.route((7, 0), (6, 7))])
ABSTRACT = irl.Task(GRID.task.mdp, GRID.task.features)


@pytest.mark.parametrize(
    ("model", "task"),
    [
        (irl.DGPIRL(), GRID.task),
        (irl.DGPIRL(companions=()), ABSTRACT),
        (irl.GPIRL(), ABSTRACT),
        (irl.MaxEnt(), ABSTRACT),
    ],
)
def test_history_is_the_winning_starts_accepted_steps(model, task):
    seen = []
    fit = irl.fit(model, task, DEMOS, on_step=seen.append)
    assert list(fit.history) == [step for step in seen if step.start == fit.history[0].start]
    assert [step.index for step in fit.history] == list(range(len(fit.history)))
    assert (np.diff([step.objective for step in fit.history]) > 0).all()
    assert fit.history[-1].objective == max(step.objective for step in seen)
    for step in fit.history[::4]:
        assert step.terms["likelihood"] == pytest.approx(irl.log_likelihood(task.mdp, DEMOS, step.reward)[0], abs=1e-4)
    np.testing.assert_allclose(fit.reward_for(task.features[5:8]), fit.reward[5:8], atol=1e-10)
    np.testing.assert_array_equal(fit.reward, fit.history[-1].reward)
    assert fit.stop_reason == "converged"


def test_the_default_blends_its_members_and_keeps_a_latent_layer():
    fit = irl.fit(irl.DGPIRL(), ABSTRACT, DEMOS)
    weights, rewards = zip(*((member.weight, member.history[-1].reward) for member in fit.members), strict=True)
    assert len(weights) > 1
    assert list(weights) == sorted(weights, reverse=True)
    np.testing.assert_allclose(fit.reward, np.average(rewards, 0, weights), atol=1e-12)
    np.testing.assert_allclose(fit.reward_for(ABSTRACT.features[5:8]), fit.reward[5:8], atol=1e-8)
    assert fit.latent.shape == (72, 2)
    assert fit.relevance.sum() == pytest.approx(1)


@pytest.mark.parametrize("last", [0, 3])
def test_a_callback_can_cancel(last):
    def stop(step):
        if step.index == last:
            raise StopIteration

    fit = irl.fit(irl.DGPIRL(), ABSTRACT, DEMOS, on_step=stop)
    assert (fit.stop_reason, len(fit.history)) == ("cancelled", last + 1)


def test_concurrent_fits_agree_and_restore_blas_threads():
    before = threadpool_info()
    with ThreadPoolExecutor(3) as pool:
        rewards = list(pool.map(lambda _: irl.fit(irl.DGPIRL(starts=2), ABSTRACT, DEMOS, seed=5).reward, range(3)))
    assert (rewards[0] == rewards[1:]).all()
    assert threadpool_info() == before


@pytest.mark.parametrize("n_features", [1, 2, 3])
def test_constant_features_give_a_flat_reward(n_features):
    fit = irl.fit(irl.DGPIRL(), irl.Task(GRID.task.mdp, np.full((72, n_features), 0.1)), DEMOS)
    assert np.ptp(fit.reward) == pytest.approx(0, abs=1e-12)


def test_transfer_needs_the_same_features():
    with pytest.raises(ValueError, match=r"shape \(n, 3\)"):
        irl.fit(irl.MaxEnt(), ABSTRACT, DEMOS).reward_for(np.ones((4, 2)))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((irl.DGPIRL, GRID.task, DEMOS), r"DGPIRL\(\)"),
        ((irl.DGPIRL(), GRID, DEMOS), "grid.task"),
        ((irl.DGPIRL(), GRID.task, DEMOS.paths), r"Demos\(paths\)"),
    ],
)
def test_a_mixed_up_argument_is_told_what_to_write(arguments, message):
    with pytest.raises(TypeError, match=message):
        irl.fit(*arguments)


@pytest.mark.parametrize("stop_after", [40, 140, None])
def test_threads_change_neither_the_steps_nor_the_result(stop_after):
    def outcome(threads):
        def record(step):
            seen.append((step.start, step.index, step.objective))
            if len(seen) == stop_after:
                raise StopIteration

        seen = []
        fit = irl.fit(irl.DGPIRL(starts=2), ABSTRACT, DEMOS, on_step=record, threads=threads)
        return seen, fit.reward.tolist(), fit.stop_reason

    assert outcome(1) == outcome(3)


def test_the_upper_half_of_each_kind_climbs_on():
    world = irl.object_world(8, seed=100)
    seen = []
    fit = irl.fit(irl.DGPIRL(), world.task, world.demos(16), on_step=seen.append)
    assert Counter(step.kind for step in seen if step.index == 0) == {
        "deep": 4,
        "ridge": 4,
        "one layer": 8,
        "linear": 1,
    }

    at_the_cut = {step.start: step.objective for step in seen if step.kind == "deep" and step.index <= 25}
    beyond = {step.start for step in seen if step.kind == "deep" and step.index > 25}
    assert beyond == set(sorted(at_the_cut, key=at_the_cut.get)[2:])
    for member in fit.members:
        assert (member.stop_reason == "overtaken") == (len(member.history) == 51)


def test_a_climb_that_is_resumed_does_not_take_its_slow_first_steps_for_the_top():
    world = irl.binary_world(12, seed=102)
    seen = []
    irl.fit(irl.DGPIRL(), world.task, world.demos(8, 144, seed=102), on_step=seen.append)
    last_steps = {step.start: step.index for step in seen if step.kind == "ridge"}
    assert sum(index >= 50 for index in last_steps.values()) == 2


@pytest.mark.parametrize(("threads", "stop_after"), [(1, None), (3, None), (3, 20)])
def test_a_fit_with_no_room_for_its_steps_has_the_same_history(monkeypatch, threads, stop_after):
    def outcome():
        def record(step):
            seen.append((step.start, step.index, step.reward.tolist()))
            if len(seen) == stop_after:
                raise StopIteration

        seen = []
        return irl.fit(irl.DGPIRL(starts=2), ABSTRACT, DEMOS, on_step=record, threads=threads), seen

    roomy, seen = outcome()
    monkeypatch.setattr(steps, "MOST_KEPT_BYTES", 0)
    cramped, seen_cramped = outcome()
    assert seen_cramped == seen
    assert len(pickle.dumps(cramped)) < len(pickle.dumps(roomy))
    np.testing.assert_array_equal(cramped.reward, roomy.reward)
    assert [step.index for step in cramped.history[1:6:2]] == [1, 3, 5]
    for rebuilt, kept in zip(cramped.history, roomy.history, strict=True):
        assert (rebuilt.start, rebuilt.index, rebuilt.terms) == (kept.start, kept.index, kept.terms)
        np.testing.assert_array_equal(rebuilt.reward, kept.reward)
        np.testing.assert_array_equal(rebuilt.latent, kept.latent)
        np.testing.assert_allclose(rebuilt.value, kept.value, atol=1e-5)


def test_steps_that_there_is_no_room_for_are_let_go(monkeypatch):
    monkeypatch.setattr(steps, "MOST_KEPT_BYTES", 0)
    alive = WeakSet()
    counts = []

    def count(step):
        alive.add(step)
        counts.append(len(alive))

    irl.fit(irl.DGPIRL(), GRID.task, DEMOS, on_step=count)
    assert len(counts) > 10
    assert max(counts) <= 4


@pytest.mark.parametrize("threads", [1, 2])
def test_only_a_long_fit_that_nobody_watches_shows_progress(monkeypatch, capsys, threads):
    model = irl.DGPIRL(starts=1)
    monkeypatch.setattr(climbing, "QUIET_SECONDS", 1000)
    irl.fit(model, ABSTRACT, DEMOS, threads=threads)
    monkeypatch.setattr(climbing, "QUIET_SECONDS", 1e-9)
    monkeypatch.setattr(climbing, "tqdm", partial(climbing.tqdm, mininterval=0))
    irl.fit(model, ABSTRACT, DEMOS, on_step=lambda step: None, threads=threads)
    irl.sweep({"binary": partial(irl.binary_world, 6)}, {"MaxEnt": irl.MaxEnt()}, [2], [0], n_jobs=1)
    assert capsys.readouterr() == ("", "")

    irl.fit(model, ABSTRACT, DEMOS, threads=threads)
    printed = capsys.readouterr()
    assert "Fitting 5 of 5 starts" in printed.err
    assert not printed.out


@pytest.mark.parametrize("on_trips", [False, True])
@pytest.mark.parametrize("task", [GRID.task, ABSTRACT], ids=["map", "features"])
@pytest.mark.parametrize(
    "model", [irl.DGPIRL(starts=1), irl.DGPIRL.published(free=["f"]), irl.GPIRL(starts=1), irl.MaxEnt()]
)
def test_a_fit_that_has_been_used_survives_a_pickle(model, task, on_trips):
    def answers(fit):
        ahead = fit.forecast([3, 4]).next_state if on_trips else fit.policy
        return fit.reward, fit.reward_std, ahead, fit.history[1].reward, fit.reward_for(task.features[:3])

    demos = GRID.trips([GRID.route((0, 3), (6, 7)), GRID.route((7, 0), (2, 2))], turns=False) if on_trips else DEMOS
    fit = irl.fit(model, task, demos)
    before = answers(fit)
    for original, copied in zip(before, answers(pickle.loads(pickle.dumps(fit))), strict=True):
        np.testing.assert_allclose(copied, original, atol=1e-9)


def test_a_step_that_the_mdp_rules_out_is_refused_by_path_and_step():
    demos = irl.Demos([[(0, 1), (1, 0)], [(5, 1), (6, 1), (30, 0), (30, 0)]])
    with pytest.raises(ValueError, match=r"Demonstration 1, step 1 \(state 6, action 1\).*next state, 30"):
        irl.fit(irl.MaxEnt(), GRID.task, demos)
    pieces = demos.split_at_gaps(GRID.task.mdp)
    assert [path[:, 0].tolist() for path in pieces.paths] == [[0, 1], [5, 6], [30, 30]]
    assert irl.fit(irl.MaxEnt(), GRID.task, pieces).stop_reason == "converged"


def test_a_path_may_rest_in_a_terminal_state_but_not_leave_it():
    mdp = irl.MDP(GRID.task.mdp.transitions, terminal=np.arange(72) == GRID.state((6, 7)))
    task = irl.Task(mdp, GRID.task.features)
    assert irl.likeliest_path(mdp, irl.fit(irl.MaxEnt(), task, DEMOS).policy, 0)[-1] == GRID.state((6, 7))
    with pytest.raises(ValueError, match=r"step 1 .*terminal, yet the path goes on"):
        irl.fit(irl.MaxEnt(), task, GRID.demos([GRID.route((6, 6), (6, 8))]))


@pytest.mark.parametrize("world", [irl.highway(16, slip=0), irl.highway(16), irl.object_world(12)], ids=str)
def test_traced_and_sampled_paths_have_no_gaps(world):
    demos = irl.Demos([world.trace(world.grid.route((10, 0), (1, 11))), *world.demos(3).paths])
    assert len(demos.split_at_gaps(world.task.mdp)) == 4
