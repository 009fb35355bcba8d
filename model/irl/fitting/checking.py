"""Whether a fit predicts paths that it has not seen, beside three rules that need no reward."""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_softmax

from model.arrays import Bools, Floats, Ints, whole
from model.irl.fitting.fit import Fit, fit
from model.irl.fitting.steps import OnStep, quietly
from model.irl.fitting.verdicts import Check, TripCheck
from model.irl.maxent import MaxEnt
from model.irl.mdp import MDP, Demos, checked_demos
from model.irl.planning import soft_value_iteration
from model.irl.trips.likelihood import TripLikelihood
from model.irl.trips.positions import Positions
from model.irl.trips.scoring import log_chances_without_ends, rule_scores
from model.irl.trips.trips import Trips
from model.irl.worlds.grid import FEWEST_STAYS, MOVES
from model.threads import single_threaded_blas

FEWEST_CHOICES = 10  # a score from fewer would be luck
NEARLY_ALL = 0.9  # a path with more than this share of the choices is held out in stretches
CANCELLED = "the check was cancelled"
STAY = MOVES.index((0, 0))


class Steps(NamedTuple):
    """Demonstrated steps, laid end to end. Each field has an entry for each."""

    path: Ints
    state: Ints
    action: Ints
    previous: Ints  # the action before, or the number of actions at the start of a path

    @classmethod
    def of(cls, demos: Demos, n_actions: int) -> Self:
        """All the steps of `demos`, in order."""
        path = np.repeat(np.arange(len(demos)), [len(each) for each in demos.paths])
        state, action = np.concatenate(demos.paths).T
        is_first = np.diff(path, prepend=-1) > 0
        previous = np.where(is_first, n_actions, np.roll(action, 1))
        return cls(path, state, action, previous)

    def where(self, kept: Bools) -> Steps:
        """Only the steps that the mask keeps."""
        return Steps(*(column[kept] for column in self))

    def demos(self, kept: Bools) -> Demos:
        """Each unbroken run of the kept steps is a path."""
        rows = np.flatnonzero(kept)
        is_break = (np.diff(rows) > 1) | (np.diff(self.path[rows]) > 0)
        pairs = np.column_stack([self.state, self.action])[rows]
        return Demos(np.split(pairs, np.flatnonzero(is_break) + 1))


class Judge:
    """Decides which steps count, and scores them. With `moves_only`, staying on a grid is no option."""

    def __init__(self, mdp: MDP, moves_only: bool) -> None:
        self._mdp = mdp
        self.moves_only = moves_only
        self._options = mdp.available.copy()
        if self.moves_only:
            self._options[:, STAY] = False

    def counts(self, steps: Steps) -> Bools:
        """Which steps are scored: those that take one of the options, in a state that is not terminal."""
        return self._options[steps.state, steps.action] & ~self._mdp.terminal[steps.state]

    def is_choice(self, steps: Steps) -> Bools:
        """Which steps count, and had an alternative."""
        return self.counts(steps) & (self._options.sum(1)[steps.state] > 1)

    def totals(self, reward: Floats, seen: Steps, unseen: Steps) -> Floats:
        """(4,): the log probability of `unseen` under the reward, by guessing, by state, and by the previous move."""
        n_states, n_actions = self._options.shape
        seen = seen.where(self.counts(seen))
        unseen = unseen.where(self.counts(unseen))
        options = self._options[unseen.state]

        def total(log_odds: Floats | float) -> float:
            log_chances = log_softmax(np.where(options, log_odds, -np.inf), axis=1)
            return log_chances[np.arange(len(options)), unseen.action].sum()

        q = soft_value_iteration(self._mdp, reward).q
        by_state = _habits(seen.state, seen.action, (n_states, n_actions))
        by_previous = _habits(seen.previous, seen.action, (n_actions + 1, n_actions))
        return np.array(
            [total(q[unseen.state]), total(0.0), total(by_state[unseen.state]), total(by_previous[unseen.previous])]
        )


def check_fit(
    fit: Fit, held_out: Demos | Trips | None = None, folds: int = 3, seed: int = 0, on_step: OnStep | None = None
) -> Check:
    """Find out whether a fit predicts paths that it has not seen better than simple rules do.

    Parameters
    ----------
    fit : What `irl.fit` or `irl.load_fit` returned.
    held_out : Other paths to score it on. Without any, its model is fitted again to all but each part of its own.
    folds : How many parts. They are whole paths, or stretches if one path has nearly all the steps.
    seed : For dealing out the paths, and for the new fits.
    on_step : It gets the steps of those fits, and can raise StopIteration to end the check without a score.

    Returns
    -------
    The scores. Print them for a verdict in words.
    """
    if not isinstance(fit, Fit):
        raise TypeError(f"fit must be what irl.fit or irl.load_fit returns, not a {type(fit).__name__}.")
    folds = whole(folds, "folds", least=2)
    if isinstance(fit.demos, Trips):
        return _check_trips(fit, fit.demos, held_out, folds, seed, on_step)
    mdp = fit.task.mdp
    demos = fit.demos if held_out is None else checked_demos(held_out)
    demos.check(mdp)
    judge = Judge(mdp, moves_only=_shows_moves_only(mdp, [*fit.demos.paths, *demos.paths]))
    steps = Steps.of(demos, mdp.n_actions)
    n_choices = judge.is_choice(steps).sum()
    if n_choices < FEWEST_CHOICES:
        return Check(obstacle=f"that takes at least {FEWEST_CHOICES} choices of move, and the paths have {n_choices}")

    if held_out is None:
        totals = _cross_validate(fit, judge, steps, folds, seed, on_step)
    else:
        totals = judge.totals(fit.reward, Steps.of(fit.demos, mdp.n_actions), steps)
    if totals is None:
        return Check(obstacle=CANCELLED)
    n_steps = int(judge.counts(steps).sum())
    reward, uniform, frequencies, previous_move = (totals / n_steps).tolist()
    return Check(reward, uniform, frequencies, previous_move, n_steps, judge.moves_only)


def _check_trips(original: Fit, trips: Trips, held_out: object, folds: int, seed: int, on_step: OnStep | None) -> Check:
    if held_out is not None and not isinstance(held_out, Trips):
        raise TypeError(f"This fit is to trips, so held_out must be Trips too, not {type(held_out).__name__}.")
    n_moves = sum(map(len, (held_out or trips).moves))
    if n_moves < FEWEST_CHOICES:
        return Check(obstacle=f"that takes at least {FEWEST_CHOICES} moves, and the trips have {n_moves}")
    if held_out:
        totals = _trip_totals(original, trips, held_out)
    elif len(trips) < 2:
        return Check(obstacle="that takes at least two trips")
    else:
        totals = np.zeros(6)
        order = np.random.default_rng(seed).permutation(len(trips))
        for part in np.array_split(order, min(folds, len(trips))):
            seen = trips[np.setdiff1d(order, part)]
            refit = fit(original.model, original.task, seen, seed, on_step)
            if refit.stop_reason == "cancelled":
                return Check(obstacle=CANCELLED)
            totals += _trip_totals(refit, seen, trips[part])
    known, unknown, flat, uniform, frequencies, previous_move = (totals / n_moves).tolist()
    return TripCheck(
        reward=known,
        uniform=uniform,
        frequencies=frequencies,
        previous_move=previous_move,
        n_steps=n_moves,
        moves_only=True,
        end_unknown=unknown,
        flat=flat,
    )


@single_threaded_blas()
def _trip_totals(fitted: Fit, seen: Trips, unseen: Trips) -> Floats:
    """The log chance of the unseen moves: with their ends known, unknown, under a flat reward, and by each rule."""
    TripLikelihood(fitted.task, unseen)  # it refuses trips from another graph
    frames = {trips.positions.frame for trips in (seen, unseen)} - {None}
    if len(frames) > 1:
        raise ValueError("The held-out tracks lie on other cells. Read them with read_tracks(source, like=tracks).")

    def with_ends_known(candidate: Fit, positions: Positions) -> float:
        likelihood = TripLikelihood(candidate.task, Trips(positions, unseen.states))
        return likelihood.log_chances(likelihood.pricing.pack(candidate.reward, candidate.turn_costs)).sum()

    featureless = copy(fitted.task)
    featureless.features = np.zeros((*fitted.reward.shape, 1))
    no_turns = Positions(seen.graph)
    flat = fit(MaxEnt(), featureless, Trips(no_turns, seen.states), on_step=quietly)
    known = with_ends_known(fitted, seen.positions)
    unknown = log_chances_without_ends(fitted.forecaster, unseen)
    return np.array([known, unknown, with_ends_known(flat, no_turns), *rule_scores(seen, unseen)])


def _cross_validate(
    original: Fit, judge: Judge, steps: Steps, folds: int, seed: int, on_step: OnStep | None
) -> Floats | None:
    """The judge's totals over all the parts, or None if cancelled."""
    totals = np.zeros(4)
    for is_unseen in _parts(steps, judge.is_choice(steps), judge.counts(steps), folds, seed):
        refit = fit(original.model, original.task, steps.demos(~is_unseen), seed, on_step)
        if refit.stop_reason == "cancelled":
            return None
        totals += judge.totals(refit.reward, steps.where(~is_unseen), steps.where(is_unseen))
    return totals


def _parts(steps: Steps, is_choice: Bools, counts: Bools, folds: int, seed: int) -> Iterator[Bools]:
    """Which steps to hold out, each time. Every step that counts is held out once."""
    if np.bincount(steps.path[is_choice]).max() <= NEARLY_ALL * is_choice.sum():
        units = steps.path
        order = np.random.default_rng(seed).permutation(np.unique(steps.path[counts]))
    else:  # stays do not count, so every fit keeps them and knows where the path ends
        units = np.arange(len(counts))
        order = np.flatnonzero(counts)
    for part in np.array_split(order, min(folds, len(order))):
        yield np.isin(units, part)


def _habits(contexts: Ints, actions: Ints, shape: tuple[int, int]) -> Floats:
    """The log odds of each action in each context, from how often it was taken there.

    Each context is credited with one more step for each action, shared out as the actions are overall. So one that
    was seldom seen predicts the overall frequencies, and no action is impossible.
    """
    counts = np.zeros(shape)
    np.add.at(counts, (contexts, actions), 1)
    overall = counts.sum(0) + 1
    return np.log(counts + len(overall) * overall / overall.sum())


def _shows_moves_only(mdp: MDP, paths: list[Ints]) -> bool:
    """Whether these are routes on a grid: they never stay, or one ends in the stays that a drawn path is given."""
    can_stay = mdp.transitions[STAY :: mdp.n_actions].diagonal() > 0
    if mdp.n_actions != len(MOVES) or not (can_stay | mdp.terminal).all():
        return False
    ever_stays = any(STAY in path[:, 1] for path in paths)
    ends = (path[-FEWEST_STAYS:] for path in paths if len(path) >= FEWEST_STAYS)
    return not ever_stays or any((end == (end[0, 0], STAY)).all() for end in ends)
