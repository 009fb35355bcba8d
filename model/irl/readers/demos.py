"""Demonstrations from a long table of states, with or without actions."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Bools, Floats, Ints
from model.irl.mdp import MDP, Demos, Task
from model.irl.readers.episodes import find_episodes
from model.irl.readers.rows import Reading, Rows
from model.irl.worlds.grid import Grid
from model.tables import Doubt, Table, TableSource


class ReadDemos(Demos):
    """Demonstrations, with what was understood of the table that they came from."""

    def __init__(self, paths: Iterable[ArrayLike], reading: Reading) -> None:
        super().__init__(paths)
        self.reading = reading


def read_demos(
    source: TableSource | Table,
    world: MDP | Task | Grid,
    skip_ambiguous: bool = False,
    *,
    split: bool | None = None,
    **options: Any,
) -> ReadDemos:
    """Read demonstrations from a table with a row for each step.

    A missing action is taken to be the one most likely to lead to the next row's state. It raises a `Doubt` if the
    table is ambiguous.

    Parameters
    ----------
    source : A path, a file's bytes, an open file, a DataFrame or a `Table`.
    world : Where the steps were taken. On a grid, row and column, or x and y, can stand for the state.
    skip_ambiguous : Whether to leave out the steps that several actions explain equally well.
    split : Whether a new episode begins wherever time starts again or no action makes the move.
    options : Those of `Table.read`, and the columns for episode, time, state, action, x, y, row and column.

    Returns
    -------
    `Demos`, whose `reading` says what was understood and what was left out.
    """
    grid = world if isinstance(world, Grid) else None
    task = world.task if isinstance(world, Grid) else world
    mdp = task.mdp if isinstance(task, Task) else task
    if not isinstance(mdp, MDP):
        raise TypeError(f"world must be an MDP, a Task or a Grid, not a {type(world).__name__}.")
    rows = Rows(source, **options)
    states = rows.states(mdp.n_states, grid)
    if grid:
        rows.refuse(grid.walls.ravel()[states], lambda at: f"cell {tuple(grid.cells[states[at]].tolist())} is a wall")
    given = _given_actions(rows, mdp, states)
    is_given = given >= 0

    def is_impossible(before: Ints, after: Ints) -> Floats:
        moves = _Moves(mdp, states[before], states[after])
        return (moves.chance(moves.likeliest) == 0).astype(float)

    episodes = find_episodes(rows, np.arange(len(rows)), states, is_impossible, split)
    if split:
        episodes = episodes.cut(is_impossible(episodes.order, np.roll(episodes.order, -1)) > 0)
    before, after = episodes.steps()
    nexts = states.copy()
    nexts[before] = states[after]
    goes_on = np.zeros(len(rows), bool)
    goes_on[before] = True

    moves = _Moves(mdp, states, nexts)
    actions = np.where(is_given, given, moves.likeliest)

    def describe_move(at: int) -> str:
        subject = f"action {actions[at]} never" if is_given[at] else "no action"
        return f"{subject} leads from state {states[at]} to {nexts[at]}"

    rows.refuse(goes_on & (moves.chance(actions) == 0), describe_move)
    is_ambiguous = goes_on & ~is_given & moves.is_tied()
    if is_ambiguous.any() and not skip_ambiguous:
        cause = rows.describe(
            is_ambiguous, lambda at: f"several actions lead from state {states[at]} to {nexts[at]} equally often"
        )
        advice = "An action column would settle that."
        raise Doubt(f"{cause}\n{advice}", "skip_ambiguous", {"leave those steps out": {"skip_ambiguous": True}})

    is_step = (goes_on | is_given) & ~is_ambiguous
    reasons = np.full(len(rows), "", object)
    reasons[~is_step] = "it has no action, and is its episode's only row"
    reasons[after] = ""
    reasons[is_ambiguous] = "several actions make its move equally often"
    paths = episodes.cut(is_ambiguous[episodes.order]).only(is_step[episodes.order])
    steps = np.column_stack([states, actions])[paths.order]
    return ReadDemos(paths.split(steps), rows.reading(len(episodes), reasons))


def _given_actions(rows: Rows, mdp: MDP, states: Ints) -> Ints:
    """Each row's action, or -1 where the table gives none."""
    if not rows.has("action"):
        return np.full(len(rows), -1)
    given = rows.numbers("action", gaps=True, whole=True)
    outside = (given < 0) | (given >= mdp.n_actions)
    rows.refuse(outside, lambda at: f"action {given[at]:g} is not from 0 to {mdp.n_actions - 1}")
    actions = np.nan_to_num(given, nan=-1).astype(int)
    unavailable = (actions >= 0) & ~mdp.available[states, actions]
    rows.refuse(unavailable, lambda at: f"action {actions[at]} is unavailable in state {states[at]}")
    return actions


class _Moves:
    """Which actions explain the moves from `states` to `nexts`. Each distinct move is looked up once."""

    def __init__(self, mdp: MDP, states: Ints, nexts: Ints) -> None:
        distinct, self._which = np.unique(states * mdp.n_states + nexts, return_inverse=True)
        origins, ends = np.divmod(distinct, mdp.n_states)
        self._mdp = mdp
        self._rows = origins[:, None] * mdp.n_actions + np.arange(mdp.n_actions)
        chances = mdp.transitions[self._rows.ravel(), np.repeat(ends, mdp.n_actions)] if len(ends) else []
        self._chances = np.reshape(chances, self._rows.shape)
        self._is_best = self._chances >= self._chances.max(1, keepdims=True) * (1 - 1e-9)
        self.likeliest: Ints = self._is_best.argmax(1)[self._which]

    def chance(self, actions: Ints) -> Floats:
        """The probability of each move, under its entry of `actions`."""
        return self._chances[self._which, actions]

    def is_tied(self) -> Bools:
        """Whether another action explains each move as well as the likeliest does.

        One with the very same outcomes, such as walking into a wall and staying, does not count as another.
        """
        # Two actions have the same mean of random values over their next states only if their outcomes are the same.
        random_values = np.random.default_rng(0).random(self._mdp.n_states)
        signatures = (self._mdp.transitions @ random_values)[self._rows]
        likeliest = np.take_along_axis(signatures, self._is_best.argmax(1, keepdims=True), axis=1)
        return (self._is_best & (abs(signatures - likeliest) > 1e-12)).any(1)[self._which]
