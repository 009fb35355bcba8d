"""What the board shows besides the drawing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dashboard.irl.board_case import BoardCase
from model import irl
from model.arrays import Floats
from model.irl.worlds.grid import Cell


@dataclass(frozen=True)
class Overlays:
    """What each frame draws on the board: the policy's arrows, a rollout from a cell, and which colours."""

    policy: bool = False
    rollout_start: Cell | None = None
    heat: str = "reward"  # or "value" or "visits". Any other names a lens whose `Look` colours the board instead.

    def behaviour(
        self, case: BoardCase, reward: Floats, guess: Floats | None = None
    ) -> tuple[Floats | None, list[int]]:
        """For a reward, the (S, A) policy or None, and the rollout's states or none, according to what is shown.

        `guess` is an (S,) soft value for the solver to start from.
        """
        mdp = case.task.mdp
        start = self.rollout_start
        if start is None and not self.policy:
            return None, []
        policy = case.policy(reward, guess)
        rollout = [] if start is None else irl.likeliest_path(mdp, policy, case.grid.state(start))
        return policy if self.policy else None, rollout


class Look(NamedTuple):
    """What the board shows about a finished fit."""

    heat: Floats  # (S,)
    scale: tuple[float, float]  # the values at the ends of the palette
    palette: Sequence[str]
    reward: Floats  # whose behaviour the overlays show
    words: str
    readings: dict[str, str]  # for a lesson's equations
    shows_policy: bool = False
    target: Cell | None = None  # which gets a ring
    card: str = ""  # HTML, shown over the plot beside the board
