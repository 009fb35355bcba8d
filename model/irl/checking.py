"""Whether a fit predicts paths that it has not seen, beside three rules that need no reward."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_softmax

from model.arrays import Bools, Floats, Ints, whole
from model.irl.ascent import OnStep
from model.irl.fitting import Fit, fit
from model.irl.mdp import MDP, Demos, checked_demos
from model.irl.planning import soft_value_iteration
from model.irl.worlds.grid import FEWEST_STAYS, MOVES

FEWEST_CHOICES = 10  # a score from fewer would be luck
NEARLY_ALL = 0.9  # a path with more than this share of the choices is held out in stretches
STAY = MOVES.index((0, 0))
# A reward explains little unless it gains this share of all that a uniform policy leaves unexplained, and this share
# of what the better rule gains.
LEAST_GAIN = 0.05
LEAST_SHARE = 1 / 3
TIE = 0.02  # scores this close count as equal


@dataclass(frozen=True)
class Check:
    """Each score is the mean log probability of a held-out action: higher is better, and 0 is certainty.

    If nothing could be scored, the scores are NaN and `obstacle` says why.
    """

    reward: float = np.nan  # under the fit's policy
    uniform: float = np.nan  # with every available action equally likely
    frequencies: float = np.nan  # from how often each action was taken in that state
    previous_move: float = np.nan  # from how often each action followed the one before
    n_steps: int = 0
    moves_only: bool = False  # whether stays were left out, and each score is given that the agent moves on
    obstacle: str = ""

    @property
    def explains_little(self) -> bool:
        """Whether the reward is hardly better than chance, or far behind a rule. False if nothing was scored."""
        gain = self.reward - self.uniform
        rules_gain = max(self.frequencies, self.previous_move) - self.uniform
        return bool(gain < LEAST_GAIN * -self.uniform or gain < LEAST_SHARE * rules_gain)

    @property
    def sentence(self) -> str:
        """The result in plain words. A typical chance is the geometric mean, which is exp of the score."""
        if self.obstacle:
            return f"The reward could not be checked: {self.obstacle}."
        best_rule = max(self.frequencies, self.previous_move)
        rule = "the previous move alone" if best_rule == self.previous_move else "what was usually done in that state"
        if self.explains_little:
            verdict = "The reward explains little of this behaviour"
        elif self.reward < best_rule - TIE:
            verdict = "The reward explains part of this behaviour, but a simple rule does better"
        elif self.reward < best_rule + TIE:
            verdict = "The reward predicts this behaviour about as well as a simple rule"
        else:
            verdict = "The reward predicts this behaviour better than simple rules"
        return (
            f"{verdict}: on {self.n_steps:,} moves that it had not seen, it typically gave the move that was made a "
            f"chance of {np.exp(self.reward):.0%}, against {np.exp(self.uniform):.0%} by guessing and "
            f"{np.exp(best_rule):.0%} from {rule}."
        )

    def __str__(self) -> str:
        return self.sentence


class Steps(NamedTuple):
    """Demonstrated steps, laid end to end. Each field has an entry for each."""

    path: Ints
    state: Ints
    action: Ints
    previous: Ints  # the action before, or the number of actions at the start of a path

    @classmethod
    def of(cls, demos: Demos, n_actions: int) -> Self:
        path = np.repeat(np.arange(len(demos)), [len(each) for each in demos.paths])
        state, action = np.concatenate(demos.paths).T
        is_first = np.diff(path, prepend=-1) > 0
        return cls(path, state, action, np.where(is_first, n_actions, np.roll(action, 1)))

    def where(self, kept: Bools) -> "Steps":
        return Steps(*(column[kept] for column in self))

    def demos(self, kept: Bools) -> Demos:
        """Each unbroken run of the kept steps is a path."""
        rows = np.flatnonzero(kept)
        is_break = (np.diff(rows) > 1) | (np.diff(self.path[rows]) > 0)
        return Demos(np.split(np.column_stack([self.state, self.action])[rows], np.flatnonzero(is_break) + 1))


class Judge:
    """Decides which steps count, and scores them."""

    def __init__(self, mdp: MDP, moves_only: bool) -> None:
        self._mdp = mdp
        self.moves_only = moves_only
        self._options = mdp.available.copy()
        if self.moves_only:
            self._options[:, STAY] = False

    def counts(self, steps: Steps) -> Bools:
        return self._options[steps.state, steps.action] & ~self._mdp.terminal[steps.state]

    def is_choice(self, steps: Steps) -> Bools:
        """Which steps count, and had an alternative."""
        return self.counts(steps) & (self._options.sum(1)[steps.state] > 1)

    def totals(self, reward: Floats, seen: Steps, unseen: Steps) -> Floats:
        """The log probability of `unseen` under the reward and each rule, in the order of Check's fields."""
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
        predictions = (q[unseen.state], 0.0, by_state[unseen.state], by_previous[unseen.previous])
        return np.array([total(each) for each in predictions])


def check_fit(
    fit: Fit, held_out: Demos | None = None, folds: int = 3, seed: int = 0, on_step: OnStep | None = None
) -> Check:
    """Score `fit` on `held_out` paths or, without any, by fitting its model again to all but each of `folds` parts.

    The parts are whole paths, dealt out by `seed`, or stretches if one path has nearly all the steps. `on_step` gets
    the steps of those fits, and can raise StopIteration to end the check without a score.
    """
    if not isinstance(fit, Fit):
        raise TypeError(f"fit must be what irl.fit or irl.load_fit returns, not a {type(fit).__name__}.")
    mdp = fit.task.mdp
    folds = whole(folds, "folds", least=2)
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
        return Check(obstacle="the check was cancelled")
    n_steps = int(judge.counts(steps).sum())
    reward, uniform, frequencies, previous_move = (totals / n_steps).tolist()
    return Check(reward, uniform, frequencies, previous_move, n_steps, judge.moves_only)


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
