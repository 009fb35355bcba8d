"""What a held-out check found, as scores and in plain words."""

from dataclasses import dataclass

import numpy as np

LEAST_GAIN = 0.05  # a reward explains little unless it gains this share of what a uniform policy leaves unexplained
LEAST_SHARE = 1 / 3  # it must also gain this share of what the better rule gains
TIE = 0.02  # scores this close count as equal
CLEAR_SHAPE = 0.1  # a reward adds clearly to one cost everywhere if it gains this share of what that leaves unexplained
SLIGHT_SHAPE = 0.01  # and adds a little if it gains this share


@dataclass(frozen=True)
class Check:
    """What `check_fit` found. Each score is the mean log probability of a held-out action, so 0 is certainty.

    If nothing could be scored, the scores are NaN and `obstacle` says why.
    """

    reward: float = np.nan  # under the fit's policy
    uniform: float = np.nan  # with every available action equally likely
    frequencies: float = np.nan  # from how often each action was taken in that state
    previous_move: float = np.nan  # from how often each action followed the one before
    n_steps: int = 0  # that were scored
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


@dataclass(frozen=True)
class TripCheck(Check):
    """`reward` is given each trip's destination. The rules do not know that, so `end_unknown` is held against them."""

    end_unknown: float = np.nan  # from the path so far
    flat: float = np.nan  # given the destination, with one cost for every move

    @property
    def explains_little(self) -> bool:
        return self._forecast.explains_little

    @property
    def sentence(self) -> str:
        share = 1 - self.reward / self.flat if self.flat else 0
        if share > CLEAR_SHAPE:
            worth = "adds clearly"
        elif share > SLIGHT_SHAPE:
            worth = "adds a little"
        else:
            worth = "adds nothing"
        return (
            f"{self._forecast.sentence} Told the destination, it gave {np.exp(self.reward):.0%}, and one cost "
            f"everywhere gave {np.exp(self.flat):.0%}: what it learned about places and turns {worth} to that."
        )

    @property
    def _forecast(self) -> Check:
        return Check(
            reward=self.end_unknown,
            uniform=self.uniform,
            frequencies=self.frequencies,
            previous_move=self.previous_move,
            n_steps=self.n_steps,
        )
