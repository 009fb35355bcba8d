"""Long computations, which share the processor fairly and stop when nobody is left to see them.

A job's *rank* rises with the time that it has used. Only the `SLOTS` jobs of lowest rank run, and the rest wait at
their next pause.
"""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from threading import Condition, Lock, Thread, main_thread
from time import perf_counter
from typing import Any, cast

import panel as pn
from joblib import cpu_count

from dashboard.ui import compat
from model.pausing import at_checkpoints

Pause = Callable[[], None]

SLOTS = max(1, cpu_count() - 1)  # one core is left for talking to browsers
QUANTUM = 0.02  # seconds. A job's rank rises by one each time that its use, counted in quanta, doubles.
NEW_RANKS = 3  # up to this rank, which is its first 7 quanta, a job counts as new
PATIENCE = 0.1  # seconds, after which a waiting job looks again whether its turn has come
SLOW = 0.5  # seconds, after which the visitor is told that work is going on

_turns = Lock()  # guards the list of jobs, and each job's use and interests
_jobs: list[Job[Any]] = []  # oldest first


class Abandoned(asyncio.CancelledError):
    """Nobody wants the result any more. Like any cancellation, it ends a task quietly."""


class Interest:
    """One visitor's wish for a result. It lapses when it is withdrawn, or when their tab closes."""

    def __init__(self) -> None:
        self._visit = compat.current_visit()
        self._was_connected = self._visit is not None and pn.state.loaded
        self._withdrawn = False

    def withdraw(self) -> None:
        """Give up the wish. A job that nobody else wants stops at its next pause."""
        self._withdrawn = True
        with _turns:
            _wake(job for job in _jobs if self in job.interests)

    @property
    def has_lapsed(self) -> bool:
        is_connected = compat.is_connected(self._visit)
        self._was_connected |= is_connected
        return self._withdrawn or (self._was_connected and not is_connected)


class Job[T]:
    """Runs `work(pause)` on a thread. Those that have run least go first, so a quick fit overtakes a huge one.

    `pause` waits for the job's next turn, and raises StopIteration once every interest in it has lapsed. The library's
    checkpoints wait too, and raise Abandoned. `future` ends with None if either reaches the job. The job starts as if
    it had already run for `handicap` seconds.
    """

    def __init__(self, work: Callable[[Pause], T], interest: Interest, handicap: float = 0.0) -> None:
        self.future: Future[T | None] = Future()
        self.future.set_running_or_notify_cancel()
        self.is_abandoned = False
        self.interests = [interest]
        self._used = handicap
        self._resumed_at: float | None = None
        self.called = Condition(_turns)
        with _turns:
            _jobs.append(self)
        Thread(target=self._run, args=[work], name="warpglass-job").start()

    def share(self, interest: Interest) -> bool:
        """Add another visitor's interest. Returns whether the job will still give its full result."""
        with _turns:
            if self in _jobs:
                self.interests.append(interest)
            return not self.is_abandoned and not (self.future.done() and self.future.exception())

    def result(self) -> T:
        """Wait for the result. Raises Abandoned if every interest lapsed first."""
        result = self.future.result()
        if self.is_abandoned:
            raise Abandoned
        return cast(T, result)

    def _run(self, work: Callable[[Pause], T]) -> None:
        result = None
        try:
            with suppress(StopIteration, Abandoned), at_checkpoints(self._checkpoint):
                self._pause()
                result = work(self._pause)
            self.future.set_result(result)
        except Exception as error:
            self.future.set_exception(error)
        finally:
            with _turns:
                _jobs.remove(self)
                self.interests.clear()
                _wake(_foremost())

    def _pause(self) -> None:
        with _turns:
            self._used = self._use()
            self._resumed_at = None
            while not all(interest.has_lapsed for interest in self.interests) and main_thread().is_alive():
                foremost = _foremost()
                if self in foremost:
                    self._resumed_at = perf_counter()
                    return
                _wake(foremost)
                self.called.wait(PATIENCE)  # a job that runs on without a pause loses its place too
            self.is_abandoned = True
        raise StopIteration

    def _checkpoint(self) -> None:
        try:
            self._pause()
        except StopIteration:
            raise Abandoned from None  # a loop inside the library could take a StopIteration for its own end

    def _use(self) -> float:
        """The seconds that the job has run for."""
        return self._used + (perf_counter() - self._resumed_at if self._resumed_at else 0)

    def rank(self) -> int:
        """1 for a new job, and one more for each doubling of its use. The lowest ranks run first."""
        return int(1 + self._use() / QUANTUM).bit_length()


def any_is_new() -> bool:
    """Whether some job has run so little that it may be a quick one, which somebody is waiting for."""
    with _turns:
        return any(job.rank() <= NEW_RANKS for job in _jobs)


def _foremost() -> list[Job[Any]]:
    return sorted(_jobs, key=Job.rank)[:SLOTS]


def _wake(jobs: Iterable[Job[Any]]) -> None:
    for job in jobs:
        job.called.notify()


async def computed[T](
    work: Callable[[], T], say_slow: Callable[[], None] = lambda: None, is_outdated: Callable[[], bool] = lambda: False
) -> T:
    """The result of `work`, as a job. Raises Abandoned if the visitor leaves.

    Work that proves slow calls `say_slow`, and is abandoned too once it `is_outdated`. Quick work always ends, so that
    the plots keep moving during a drag.
    """
    interest = Interest()
    job = Job(lambda _pause: work(), interest)
    result = asyncio.wrap_future(job.future)
    try:
        if not await ends_within(result, SLOW):
            say_slow()
        while not result.done():
            if is_outdated():
                raise Abandoned
            await asyncio.wait([result], timeout=PATIENCE)
    finally:
        interest.withdraw()
    return job.result()


async def ends_within(future: asyncio.Future[Any], seconds: float) -> bool:
    """Wait for it at most that long, without cancelling it. Returns whether it has ended."""
    ended, _ = await asyncio.wait([future], timeout=seconds)
    return bool(ended)


def waited_for[T](work: Callable[[], T]) -> T:
    """The result of `work`, as a job, for a caller that is not on the event loop."""
    interest = Interest()
    try:
        return Job(lambda _pause: work(), interest).result()
    finally:
        interest.withdraw()


async def gathered[T](items: Iterable[T], interest: Interest) -> list[T] | None:
    """Work through `items` as a job, behind the fits that have yet to show a step. None if the interest lapses."""

    def gather(pause: Pause) -> list[T]:
        results = []
        for item in items:
            results.append(item)
            pause()
        return results

    return await asyncio.wrap_future(Job(gather, interest, handicap=3 * QUANTUM).future)
