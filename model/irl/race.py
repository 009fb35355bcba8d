"""The race between a fit's starts. Threads climb ahead, and the caller sees what one thread would give."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from copy import copy
from queue import SimpleQueue
from threading import Lock
from typing import TypeVar

import numpy as np
from scipy.special import softmax

from model.irl.ascent import Ascent, Cancelled, OnStep, Step
from model.irl.likelihood import AnyLikelihood
from model.irl.rewards import Start

HEAT_STEPS, FINAL_STEPS = 50, 200  # all starts run a heat, and those still in reach run on
HEAT_TOLERANCE = 1e-4  # on a step's gain, relative to the loss
TEMPERATURE = 2.0  # the evidence is approximate, so a lead in it counts for this many times less

T = TypeVar("T")


class Race:
    def __init__(
        self, starts: Sequence[Start], likelihood: AnyLikelihood, on_step: OnStep | None, threads: int
    ) -> None:
        self._on_step, self._threads = on_step, min(threads, len(starts))
        self._ascents = [
            Ascent(start, copy(likelihood), self._report, (number, len(starts))) for number, start in enumerate(starts)
        ]
        self._unseen = {ascent: SimpleQueue[Step | None]() for ascent in self._ascents}
        self._n_seen, self._watching, self._is_over = [0] * len(starts), Lock(), False

    def run(self) -> dict[Ascent, float]:
        """The members, with their weights."""
        ascents = self._ascents
        try:
            if len({ascent.start.kind for ascent in ascents}) == 1:  # they share an objective: the highest takes all
                self._climb_all(FINAL_STEPS)
                return {max(ascents, key=Ascent.height): 1.0}
            self._climb_all(HEAT_STEPS, HEAT_TOLERANCE)
            return self._finals()
        except Cancelled:
            for ascent, count in zip(ascents, self._n_seen, strict=True):
                del ascent.steps[count:]
            best = max((each for each in ascents if each.start.kind == ascents[0].start.kind), key=Ascent.height)
            best.stop_reason = "cancelled"
            return {best: 1.0}
        finally:
            self._ascents, self._unseen = [], {}  # they refer back to the race, which would keep the losers alive

    def _climb_all(self, last_step: int, tolerance: float | None = None) -> None:
        with self._ahead(lambda ascent: ascent.run(last_step, tolerance), self._ascents) as follow:
            for ascent in self._ascents:
                follow(ascent)

    def _finals(self) -> dict[Ascent, float]:
        hopes, evidence = {ascent: ascent.best_case() for ascent in self._ascents}, dict[Ascent, float]()
        order = sorted(hopes, key=hopes.__getitem__, reverse=True)
        first_latent = next((ascent for ascent in order if ascent.has_latent), None)

        def is_in_reach(ascent: Ascent) -> bool:
            return ascent is first_latent or hopes[ascent] > max(list(evidence.values()), default=-np.inf)

        def finish(ascent: Ascent) -> float:
            if not is_in_reach(ascent):  # the bar only rises, so it will not be followed
                return -np.inf
            ascent.run(FINAL_STEPS)
            return ascent.evidence()

        with self._ahead(finish, order) as follow:
            for ascent in filter(is_in_reach, order):
                evidence[ascent] = follow(ascent)
        return dict(zip(evidence, softmax(np.array(list(evidence.values())) / TEMPERATURE), strict=True))

    @contextmanager
    def _ahead(self, climb: Callable[[Ascent], T], ascents: Sequence[Ascent]) -> Iterator[Callable[[Ascent], T]]:
        """Yields a function that shows the caller one ascent's steps, and returns what its climb did."""
        if self._threads == 1:
            yield climb
            return

        def follow(ascent: Ascent) -> T:
            for step in iter(self._unseen[ascent].get, None):
                self._show(step)
            return climbs[ascent].result()

        def submit(ascent: Ascent) -> Future[T]:
            future = pool.submit(climb, ascent)
            future.add_done_callback(lambda _: self._unseen[ascent].put(None))
            return future

        pool, self._is_over = ThreadPoolExecutor(self._threads, "warpglass-start"), False
        try:
            climbs = {ascent: submit(ascent) for ascent in ascents}
            yield follow
        finally:
            self._is_over = True
            pool.shutdown(cancel_futures=True)

    def _report(self, step: Step) -> None:
        if self._threads == 1:
            return self._show(step)
        with self._watching:  # a callback that waits holds every thread up
            if self._is_over:
                raise Cancelled
            self._unseen[self._ascents[step.start]].put(step)

    def _show(self, step: Step) -> None:
        self._n_seen[step.start] += 1
        if self._on_step:
            with self._watching:
                try:
                    self._on_step(step)
                except StopIteration:
                    raise Cancelled from None
