"""Scoring methods on worlds, over numbers of demonstrations and seeds."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from inspect import signature
from itertools import product
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd
lazy from joblib import Parallel, delayed, parallel_config

from model.arrays import whole
from model.irl.fitting.fit import Fit, check_model, fit
from model.irl.fitting.steps import OnStep, quietly
from model.irl.metrics import held_out_likelihood
from model.irl.rewards import RewardModel
from model.irl.worlds.world import World
from model.threads import single_threaded_blas

Builder = Callable[..., World]  # called as builder(seed=...)
Row = dict[str, Any]

TRANSFER_WORLDS = 3
HELD_OUT_DEMOS = 32
DERIVED_SEEDS = 2**32  # the seeds of transfer worlds and held-out paths lie above any that a sweep trains on
KEYS = ("world", "method", "demonstrations", "seed")
SCORES = ("value_difference", "regret", "transfer_value_difference", "transfer_regret", "held_out_likelihood")


def transfer(fit: Fit, worlds: World | Iterable[World]) -> dict[str, float]:
    """Score a learned reward in worlds that it was not learned in.

    Parameters
    ----------
    fit : Its task must have the same features as the worlds'.
    worlds : One world, or several.

    Returns
    -------
    The mean of each of `World.scores`, by name.
    """
    targets = [worlds] if isinstance(worlds, World) else worlds
    scores = [world.scores(fit.reward_for(world.task.features)) for world in targets]
    if not scores:
        raise ValueError("There are no worlds to transfer to.")
    return {name: float(np.mean([each[name] for each in scores])) for name in scores[0]}


class Trial(NamedTuple):
    """One fit of a sweep: its labels in the table, and what it takes to run it."""

    world: str
    method: str
    demonstrations: int
    seed: int
    build: Builder
    model: RewardModel
    length: int | None = None

    @single_threaded_blas()
    def run(self, on_step: OnStep | None = None) -> Row:
        """Fit, and return the row of scores. An error is not raised, but becomes the row's `error`."""
        try:
            world = self.build(seed=self.seed)
            spare = DERIVED_SEEDS + TRANSFER_WORLDS * self.seed
            demos = world.demos(self.demonstrations, self.length, self.seed)
            began = time.perf_counter()
            result = fit(self.model, world.task, demos, self.seed, on_step or quietly, threads=1)
            seconds = time.perf_counter() - began
            held_out = world.demos(HELD_OUT_DEMOS, self.length, spare)
            elsewhere = transfer(result, (self.build(seed=spare + number) for number in range(TRANSFER_WORLDS)))
            scores = world.scores(result.reward) | {f"transfer_{name}": score for name, score in elsewhere.items()}
            likelihood = held_out_likelihood(world.task.mdp, held_out, result.reward)
        except Exception as error:
            return self.failed(error)
        return self._row(**scores, held_out_likelihood=likelihood, seconds=seconds, error=None)

    def failed(self, error: Exception) -> Row:
        """The row of a trial that ended in `error`. Its scores are NaN."""
        return self._row(seconds=np.nan, error=f"{type(error).__name__}: {error}")

    def _row(self, **results: Any) -> Row:
        labels = {key: getattr(self, key) for key in KEYS}
        return labels | dict.fromkeys(SCORES, np.nan) | results


def trials(
    worlds: Mapping[str, Builder],
    methods: Mapping[str, RewardModel],
    demonstrations: Iterable[int],
    seeds: Iterable[int],
    length: int | None = None,
) -> list[Trial]:
    """All that `sweep` would run, seed by seed, so that a sweep that is cut short still covers every method."""
    for name, named in (("worlds", worlds), ("methods", methods)):
        if not isinstance(named, Mapping):
            raise TypeError(f"{name} must be a dict from names to {name}, not a {type(named).__name__}.")
    for name, build in worlds.items():
        try:
            signature(build).bind(seed=0)
        except TypeError:
            raise TypeError(
                f"World {name!r} must be a function of seed=, such as partial(irl.object_world, 16)."
            ) from None
    for model in methods.values():
        check_model(model)
    for name, numbers in (("demonstrations", demonstrations), ("seeds", seeds)):
        if not isinstance(numbers, Iterable):
            raise TypeError(f"{name} must be a list of numbers, such as [{numbers}] or range({numbers}).")
    counts = [whole(count, "Each number of demonstrations") for count in demonstrations]
    checked_seeds = [whole(seed, "Each seed", 0) for seed in seeds]
    cells = product(checked_seeds, worlds, counts, methods)
    return [
        Trial(world, method, count, seed, worlds[world], methods[method], length)
        for seed, world, count, method in cells
    ]


def sweep(
    worlds: Mapping[str, Builder],
    methods: Mapping[str, RewardModel],
    demonstrations: Iterable[int],
    seeds: Iterable[int],
    length: int | None = None,
    n_jobs: int = -1,
    client: Any = None,
    on_row: Callable[[Row], object] | None = None,
) -> pd.DataFrame:
    """Fit every method in every world, for each number of demonstrations and each seed.

    Parameters
    ----------
    worlds : By name, functions that build a world from `seed=`, such as `partial(irl.object_world, 16)`.
    methods : By name, reward models.
    demonstrations : The numbers of paths to fit to.
    seeds : Each makes its own world, paths and starts.
    length : Of each path. By default, the world's own.
    n_jobs : How many processes. By default, one for each core.
    client : A Dask client, to run on its cluster instead.
    on_row : It gets each row as it ends, and can raise StopIteration to keep those so far.

    Returns
    -------
    A row of scores for each fit. One that failed has its cause in the `error` column.
    """
    cells = trials(worlds, methods, demonstrations, seeds, length)
    rows = {}
    if not cells:
        raise ValueError(
            "There is nothing to sweep: give at least one world, method, number of demonstrations and seed."
        )
    where = {"backend": "dask", "client": client} if client else {}
    with parallel_config(**where), suppress(StopIteration):
        for number, row in _in_parallel(dict(enumerate(cells)), n_jobs):
            rows[number] = row
            if on_row:
                on_row(row)
    return as_table([rows[number] for number in sorted(rows)])


def as_table(rows: list[Row]) -> pd.DataFrame:
    """The trials' rows as one table, with `seconds` and `error` as its last columns."""
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=[*KEYS, *SCORES, "seconds", "error"])
    return table[sorted(table, key=lambda column: column in ("seconds", "error"))]


def _in_parallel(cells: dict[int, Trial], n_jobs: int) -> Iterator[tuple[int, Row]]:
    """A worker that dies takes its whole batch with it. Halving what is left finds the cell that killed it."""
    waiting = dict(cells)
    try:
        jobs = (delayed(_numbered)(number, cell) for number, cell in cells.items())
        for number, row in Parallel(n_jobs, return_as="generator_unordered", batch_size=1)(jobs):
            del waiting[number]
            yield number, row
    except Exception as error:
        left = list(waiting.items())
        if len(cells) == 1:
            yield from ((number, cell.failed(error)) for number, cell in left)
            return
        middle = len(left) // 2
        for half in filter(None, (left[:middle], left[middle:])):
            yield from _in_parallel(dict(half), n_jobs)


def _numbered(number: int, cell: Trial) -> tuple[int, Row]:
    return number, cell.run()
