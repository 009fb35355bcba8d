"""A run is a fit under way: a job that calls `irl.fit`, and the steps that it has given so far."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from threading import Lock
from typing import NamedTuple
from weakref import WeakValueDictionary

from dashboard.irl.case import Case
from dashboard.irl.catalogue import METHODS, Offer
from dashboard.runtime.jobs import Interest, Job, Pause
from model import irl
from model.irl.trips.likelihood import TripLikelihood


class RaceProgress(NamedTuple):
    """How far a race between a fit's starts has got."""

    words: str
    share: float  # roughly how much of it is done


class Run:
    """Starts fitting a case at once, as a job. `future` ends with the Fit, or with None if the case is empty."""

    def __init__(self, case: Case, method: str, seed: int, interest: Interest) -> None:
        self.case = case
        self.method = method
        self._seed = seed
        self._steps: list[irl.Step] = []  # the leader's, and in the end the winner's
        self._rivals: dict[int, list[irl.Step]] = {}  # the steps of each start that could be the leader
        self._latest: irl.Step | None = None
        self._stages = 0  # how many starts have begun, plus how many have been resumed
        self.job = Job(self._fit, interest)
        self.future = self.job.future

    @property
    def steps(self) -> list[irl.Step]:
        """What there is to play so far. While starts race, those are the steps of the leader."""
        return list(self._steps)

    @property
    def result(self) -> irl.Fit | None:
        """The fit, without waiting: None if it is unfinished or has failed."""
        return self.future.result() if self.future.done() and not self.future.exception() else None

    @property
    def race(self) -> RaceProgress | None:
        """None unless several starts are racing now."""
        step = self._latest
        if step is None or step.n_starts == 1 or self.future.done():
            return None
        now = f"start {step.start + 1} ({step.kind}) is at step {step.index}"
        stage = "Those still in the race run on" if self._stages > step.n_starts else f"{step.n_starts} starts race"
        playing = f" The leading {self._steps[0].kind} start plays meanwhile." if self._steps else ""
        share = min(self._stages / (2 * step.n_starts), 1.0)
        return RaceProgress(f"{stage}: {now}.{playing}", share)

    @property
    def verdict(self) -> str:
        """A sentence on how the steps that are played relate to the result. It is empty until there is one."""
        return _verdict(self.result, METHODS[self.method]) if self.result else ""

    def _fit(self, pause: Pause) -> irl.Fit | None:
        def record(step: irl.Step) -> None:
            if self._latest is None or step.start != self._latest.start:
                self._stages += 1
            self._latest = step
            self._follow_leader(step)
            pause()

        if self.case.is_empty:
            return None
        fit = irl.fit(METHODS[self.method].model, self.case.task, self.case.demos, self._seed, record)
        self._steps = [*fit.history, *_blend(fit)]
        self._rivals.clear()
        return fit

    def _follow_leader(self, step: irl.Step) -> None:
        """The leader is the highest start of the first kind, since other kinds have other objectives."""
        if self._steps and step.kind != self._steps[0].kind:
            return
        steps = self._rivals.setdefault(step.start, [])
        steps.append(step)
        if not self._steps or step.objective > self._steps[-1].objective:
            self._steps = steps


class RunSlot:
    """A lab's hold on its present run. Asking for another lets go of the last, which then stops."""

    # A server sets this, so that a class which follows one lesson computes each fit once. In a notebook, one
    # lab's results could be changed in place, so each has its own.
    shared: WeakValueDictionary[Hashable, Run] | None = None

    def __init__(self) -> None:
        self.interest = Interest()
        self._run: Run | None = None
        self._key: Hashable = None
        self._lock = Lock()

    def run(self, recipe: Hashable, make_case: Callable[[], Case], method: str, seed: int) -> Run:
        """The run for these inputs: the present one, another visitor's, or else a new one.

        `recipe` is all that `make_case` depends on, so that the case is built only for a new run.
        """
        key = recipe, method, seed
        with self._lock:
            if self._run is None or key != self._key:
                interest = Interest()
                run = self._joined(key, interest) or Run(make_case(), method, seed, interest)
                if self.shared is not None:
                    self.shared[key] = run
                self.interest.withdraw()
                self.interest = interest
                self._run = run
                self._key = key
            return self._run

    def _joined(self, key: Hashable, interest: Interest) -> Run | None:
        run = self.shared.get(key) if self.shared else None
        return run if run and run.job.share(interest) else None


def _verdict(fit: irl.Fit, method: Offer) -> str:
    last = fit.history[-1]
    winner = fit.winner
    if len(fit.members) > 1:
        return (
            f"Steps 0 to {last.index} are the best start with a latent layer ({winner.kind}, {winner.weight:.0%} of "
            f"the weight). The last frame is the result, in which evidence weighs the starts: {fit.mixture}."
        )
    which = f"The best of {last.n_starts} starts ({winner.kind}). " if last.n_starts > 1 else ""
    verdict = f"{which}The last step is the result ({fit.stop_reason})."
    if method.is_unbounded:
        verdict += " This objective has no maximum: it can climb without explaining the paths."
    return verdict


def _blend(fit: irl.Fit) -> list[irl.Step]:
    """A last frame for a result that blends several starts, and so differs from the winner's last step."""
    if len(fit.members) == 1:
        return []
    last = fit.history[-1]
    if isinstance(fit.demos, irl.Trips):
        likelihood = TripLikelihood(fit.task, fit.demos)
        likelihood(likelihood.pricing.pack(fit.reward, fit.turn_costs))
        value = likelihood.value
    else:
        value = irl.soft_value_iteration(fit.task.mdp, fit.reward).value
    return [replace(last, reward=fit.reward, value=value, relevance=fit.relevance)]
