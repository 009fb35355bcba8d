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
    policy: bool = False
    rollout_start: Cell | None = None
    heat: str = "reward"  # or "value" or "visits". Any other is a `Look`, and the frames leave the board to it.

    def behaviour(
        self, case: BoardCase, reward: Floats, guess: Floats | None = None
    ) -> tuple[Floats | None, list[int]]:
        """The policy and the rollout's states, where they are shown."""
        mdp = case.task.mdp
        start = self.rollout_start
        if start is None and not self.policy:
            return None, []
        policy = case.policy(reward, guess)
        rollout = [] if start is None else irl.likeliest_path(mdp, policy, case.grid.state(start))
        return policy if self.policy else None, rollout


class Look(NamedTuple):
    """What the board shows about a finished fit."""

    heat: Floats
    scale: tuple[float, float]
    palette: Sequence[str]
    reward: Floats  # whose behaviour the overlays show
    words: str
    readings: dict[str, str]
    shows_policy: bool = False
    target: Cell | None = None
    card: str = ""  # as HTML
