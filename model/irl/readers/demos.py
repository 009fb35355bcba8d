"""Demonstrations from a long table of states, with or without actions."""

import numpy as np

from model.arrays import Bools, Floats, Ints
from model.irl.mdp import MDP, Demos, Task
from model.irl.readers.episodes import Episodes, split
from model.irl.worlds.grid import Grid
from model.tables import Table, TableSource

AMBIGUITY = "Give those actions in an action column, or pass skip_ambiguous=True to leave those steps out."


def read_demos(
    source: TableSource | Table, world: MDP | Task | Grid, skip_ambiguous: bool = False, **columns: str
) -> Demos:
    """A row for each step. A missing action is taken to be the one most likely to lead to the next row's state.

    `columns` names any of episode, time, state, action, x, y, row and column that go by an unusual name.
    """
    grid, task = (world, world.task) if isinstance(world, Grid) else (None, world)
    mdp, rows = task.mdp if isinstance(task, Task) else task, Episodes(source, True, **columns)
    if not isinstance(mdp, MDP):
        raise TypeError(f"world must be an MDP, a Task or a Grid, not a {type(world).__name__}.")
    states = rows.states(mdp.n_states, grid)
    if grid:
        rows.refuse(grid.walls.ravel()[states], lambda at: f"cell {tuple(grid.cells[states[at]].tolist())} is a wall")
    given = rows.numbers("action", gaps=True, whole=True) if rows.column("action") else np.full(len(states), np.nan)
    rows.refuse(
        (given < 0) | (given >= mdp.n_actions), lambda at: f"action {given[at]:g} is not from 0 to {mdp.n_actions - 1}"
    )

    known, nexts = ~np.isnan(given), np.roll(states, -1)
    pairs, which = np.unique(states * mdp.n_states + nexts, return_inverse=True)
    chances, likeliest, is_tied = _explanations(mdp, *np.divmod(pairs, mdp.n_states))
    actions, moves = np.where(known, given, likeliest[which]).astype(int), rows.goes_on
    rows.refuse(
        ~mdp.available[states, actions] & known, lambda at: f"action {actions[at]} is unavailable in state {states[at]}"
    )
    rows.refuse(
        moves & (chances[which, actions] == 0),
        lambda at: (
            (f"action {actions[at]} never" if known[at] else "no action")
            + f" leads from state {states[at]} to {nexts[at]}"
        ),
    )
    ambiguous = moves & ~known & is_tied[which]
    if not skip_ambiguous:
        rows.refuse(
            ambiguous,
            lambda at: f"several actions lead from state {states[at]} to {nexts[at]} equally often",
            AMBIGUITY,
        )
    kept = (moves | known) & ~ambiguous
    return Demos(split(np.column_stack([states, actions])[kept], rows.codes[kept]))


def _explanations(mdp: MDP, states: Ints, nexts: Ints) -> tuple[Floats, Ints, Bools]:
    """Each action's chance of making each move, the likeliest action, and whether a different one is as likely.

    Actions with the very same outcomes, such as staying and walking into a wall, do not count as different.
    """
    rows = states[:, None] * mdp.n_actions + np.arange(mdp.n_actions)
    chances = np.asarray(mdp.transitions[rows.ravel(), np.repeat(nexts, mdp.n_actions)]).reshape(rows.shape)
    is_best = chances >= chances.max(1, keepdims=True) * (1 - 1e-9)
    likeliest, signatures = is_best.argmax(1), (mdp.transitions @ np.random.default_rng(0).random(mdp.n_states))[rows]
    differs = abs(signatures - signatures[np.arange(len(rows)), likeliest, None]) > 1e-12
    return chances, likeliest, (is_best & differs).any(1)
