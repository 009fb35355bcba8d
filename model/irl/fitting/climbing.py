"""Climbs several starts at once. Threads run ahead, and the caller sees what one thread would give."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from queue import SimpleQueue
from threading import Condition
from typing import Self

from tqdm import tqdm

from model.irl.fitting.ascent import Ascent, Cancelled
from model.irl.fitting.steps import OnStep, Place, Step, room_for
from model.irl.likelihood import AnyLikelihood
from model.irl.rewards import Start

QUIET_SECONDS = 3.0  # a fit that takes longer shows its progress, unless the caller is watching its steps


class Climbers:
    """A context that holds an ascent for each start, and passes their steps to `on_step`."""

    def __init__(
        self, starts: Sequence[Start], likelihood: AnyLikelihood, on_step: OnStep | None, threads: int
    ) -> None:
        self.ascents = [
            Ascent(start, copy(likelihood), self._report, Place(number, n_starts=len(starts)))
            for number, start in enumerate(starts)
        ]
        self._on_step = on_step
        self._threads = threads
        self._is_threaded = False
        self._is_over = False
        self._unseen = {ascent: SimpleQueue[Step | None]() for ascent in self.ascents}  # None ends a climb
        self._steps_shown = [0] * len(starts)
        self._turn = Condition()  # held during a callback, and waited on by a thread that has run too far ahead
        self._progress = tqdm(unit=" steps", delay=QUIET_SECONDS, leave=False, disable=on_step is not None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._progress.close()
        # The ascents refer back to us, which would keep the losers alive.
        self.ascents = []
        self._unseen = {}

    def climb(self, ascents: Sequence[Ascent], last_step: int) -> None:
        """Take each of `ascents` up to step number `last_step`.

        It raises Cancelled if `on_step` ends the fit. The ascents then keep only the steps that `on_step` has seen.
        """
        ascents = [ascent for ascent in ascents if ascent.can_go_on]
        stage = f"Fitting {len(ascents)} of {len(self.ascents)} starts, up to step {last_step}"
        self._progress.set_description_str(stage, refresh=False)
        self._is_threaded = min(self._threads, len(ascents)) > 1
        try:
            if self._is_threaded:
                self._climb_ahead(ascents, last_step)
            else:
                for ascent in ascents:
                    ascent.run(last_step)
        except Cancelled:
            for ascent, count in zip(self.ascents, self._steps_shown, strict=True):
                ascent.steps.cut(count)
            raise

    def _climb_ahead(self, ascents: Sequence[Ascent], last_step: int) -> None:
        def submit(ascent: Ascent) -> Future[None]:
            climb = pool.submit(ascent.run, last_step)
            climb.add_done_callback(lambda _: self._unseen[ascent].put(None))
            return climb

        pool = ThreadPoolExecutor(self._threads, "warpglass-start")
        self._is_over = False
        try:
            climbs = {ascent: submit(ascent) for ascent in ascents}
            for ascent, climb in climbs.items():
                for step in iter(self._unseen[ascent].get, None):
                    self._show(step)
                climb.result()
        finally:
            with self._turn:
                self._is_over = True
                self._turn.notify_all()
            pool.shutdown(cancel_futures=True)

    def _report(self, step: Step) -> None:
        """Show a step at once, or queue it for the caller's thread. This runs on the thread that took the step."""
        if not self._is_threaded:
            self._progress.update()
            self._show(step)
            return
        unseen = self._unseen[self.ascents[step.start]]
        with self._turn:  # a callback that waits holds every thread up
            self._progress.update()
            self._turn.wait_for(lambda: self._is_over or unseen.qsize() < room_for(step))
            if self._is_over:
                raise Cancelled
            if self._on_step:
                unseen.put(step)

    def _show(self, step: Step) -> None:
        """Pass a step to `on_step`. This runs on the caller's thread."""
        self._steps_shown[step.start] += 1
        if self._on_step:
            with self._turn:
                self._turn.notify_all()  # a thread may be waiting for room
                try:
                    self._on_step(step)
                except StopIteration:
                    raise Cancelled from None
