"""From the cells of a track's fixes to steps that a grid allows."""

from functools import cache
from typing import NamedTuple

import numpy as np

from model.arrays import Bools, Ints
from model.irl.mdp import Demos
from model.irl.readers.episodes import Episodes, split_at
from model.irl.worlds.grid import MOVES, Grid

MOST_STEPS = 20_000_000
ACTIONS = np.zeros((3, 3), int)  # by the change in row and in column
ACTIONS[tuple(np.transpose(MOVES))] = range(len(MOVES))


class Walk(NamedTuple):
    """An unbroken stretch of a track, as a path on the grid."""

    states: Ints  # each beside the one before
    fixes: Ints  # the positions in the table of the rows that it goes through
    stops: bool  # whether its episode ends here, and it was not cut short


def walk(grid: Grid, states: Ints, episodes: Episodes) -> list[Walk]:
    """Paths of side-by-side states through the fixes' `states`, where -1 is off the grid.

    A path breaks where its track leaves the grid, or crosses a wall with no short way round.
    """
    is_usable = (states >= 0) & ~grid.walls.ravel()[states]
    positions = np.flatnonzero(is_usable)
    if not len(positions):
        return []
    goes_on = episodes.cut(states < 0).only(is_usable).goes_on
    here = states[positions]
    there = np.where(goes_on, np.roll(here, -1), here)
    visited, counts = _straight_lines(grid, here, there, goes_on)
    if grid.walls.ravel()[visited].any():
        visited, counts, goes_on = _round_walls(grid, visited, counts, there, goes_on)
    lasts = np.flatnonzero(~goes_on)
    paths = split_at(visited, counts.cumsum()[lasts])
    fixes = split_at(episodes.order[positions], lasts + 1)
    stops = ~episodes.goes_on[positions[lasts]]
    return list(map(Walk, paths, fixes, stops, strict=False))


def as_demos(grid: Grid, walks: list[Walk]) -> Demos:
    """The walks as demonstrations. One that stops stays at its end, and one that was cut short does not."""
    states = np.concatenate([each.states for each in walks])
    lasts = np.cumsum([len(each.states) for each in walks]) - 1
    shifts = np.diff(grid.cells[states], axis=0, append=0)
    shifts[lasts] = 0
    repeats = np.ones(len(states), int)
    repeats[lasts] = [grid.stays if each.stops else 0 for each in walks]
    steps = np.column_stack([states, ACTIONS[shifts[:, 0], shifts[:, 1]]]).repeat(repeats, axis=0)
    return Demos(split_at(steps, repeats.cumsum()[lasts]))


def _straight_lines(grid: Grid, here: Ints, there: Ints, goes_on: Bools) -> tuple[Ints, Ints]:
    """The states from each fix up to the next, which is left to the next line, and how many each line has."""
    shifts = grid.cells[there] - grid.cells[here]
    counts = np.where(goes_on, abs(shifts).sum(axis=1), 1)
    if counts.sum() > MOST_STEPS:
        raise ValueError(
            f"Filling the gaps takes {counts.sum():,} steps, and the limit is {MOST_STEPS:,}: use larger cells."
        )
    line = np.repeat(np.arange(len(here)), counts)
    done = np.arange(len(line)) - (counts.cumsum() - counts)[line]  # the steps taken along the line so far
    vertical = (2 * abs(shifts[line, 0]) * done + counts[line]) // (2 * counts[line])  # how many were up or down
    down, right = np.sign(shifts[line]).T
    return here[line] + down * vertical * grid.shape[1] + right * (done - vertical), counts


def _round_walls(grid: Grid, visited: Ints, counts: Ints, there: Ints, goes_on: Bools) -> tuple[Ints, Ints, Bools]:
    """Replace each straight line that meets a wall by a short way round or, if there is none, end the walk there."""

    @cache
    def way_round(start: int, end: int, straight: int) -> list[int] | None:
        try:
            route = grid.route(tuple(grid.cells[start]), tuple(grid.cells[end]))
        except ValueError:
            return None
        return [grid.state(cell) for cell in route[:-1]] if len(route) <= 2 * straight + 3 else None

    lines = split_at(visited, counts.cumsum())
    goes_on = goes_on.copy()
    line_of_state = np.repeat(np.arange(len(counts)), counts)
    for at in np.unique(line_of_state[grid.walls.ravel()[visited]]):
        detour = way_round(int(lines[at][0]), int(there[at]), int(counts[at]))
        goes_on[at] = detour is not None
        lines[at] = np.array(detour or lines[at][:1])
    return np.concatenate(lines), np.array([len(line) for line in lines]), goes_on
