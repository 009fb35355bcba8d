"""One fit to a scene, running ahead on a worker thread."""

from collections.abc import Hashable
from dataclasses import replace
from weakref import WeakValueDictionary

from dashboard.irl.case import Scene
from dashboard.irl.catalogue import METHODS
from dashboard.irl.own_task import OwnTask
from dashboard.runtime.jobs import Interest, Job, Pause
from model import irl


class Fitting:
    """Visitors who ask for the same fit, as a class does in a lesson, share one of these."""

    def __init__(self, scene: Scene | OwnTask, method: str, interest: Interest) -> None:
        self.scene, self._method = scene, method
        self.steps: list[irl.Step] = []
        self.latest: irl.Step | None = None
        self.stages = 0  # how many starts have begun, plus how many have been resumed
        self.job = Job(self._fit, interest)

    def _fit(self, pause: Pause) -> irl.Fit | None:
        def record(step: irl.Step) -> None:
            self.stages += self.latest is None or step.start != self.latest.start
            self.latest = step
            if step.n_starts == 1:
                self.steps.append(step)
            pause()

        if self.scene.is_empty:
            return None
        fit = irl.fit(METHODS[self._method].model, self.scene.task, self.scene.demos, self.scene.seed, record)
        self.steps = [*fit.history, *_blend(fit)]
        return fit


_shared = WeakValueDictionary[Hashable, Fitting]()


class Run:
    """`future` ends with the Fit, or with None if there is no demonstration. `recipe` is all that made the scene."""

    def __init__(self, scene: Scene | OwnTask, method: str, recipe: Hashable) -> None:
        self.interest, fitting = Interest(), _shared.get((recipe, method))
        if not (fitting and fitting.job.share(self.interest)):
            fitting = _shared[recipe, method] = Fitting(scene, method, self.interest)
        self._fitting, self.scene, self.method, self.future = fitting, fitting.scene, method, fitting.job.future

    @property
    def steps(self) -> list[irl.Step]:
        """What there is to play so far. When several starts race, that is nothing until one has won."""
        return list(self._fitting.steps)

    @property
    def result(self) -> irl.Fit | None:
        return self.future.result() if self.future.done() and not self.future.exception() else None

    @property
    def race(self) -> tuple[str, float] | None:
        """While starts race: what is happening, and roughly what share of it is done."""
        step, stages = self._fitting.latest, self._fitting.stages
        if step is None or step.n_starts == 1 or self.future.done():
            return None
        now = f"start {step.start + 1} ({step.kind}) is at step {step.index}"
        stage = "Those still in the race run on" if stages > step.n_starts else f"{step.n_starts} starts race"
        return f"{stage}: {now}.", stages / (2 * step.n_starts)

    @property
    def verdict(self) -> str:
        return _verdict(self.result, self.method) if self.result else ""

    @property
    def is_wanted(self) -> bool:
        return not self.interest.has_lapsed

    def cancel(self) -> None:
        self.interest.withdraw()


def _verdict(fit: irl.Fit, method: str) -> str:
    """How what is played relates to what the library returns."""
    last, winner = fit.history[-1], fit.winner
    if len(fit.members) > 1:
        return (
            f"Steps 0 to {last.index} are the best start with a latent layer ({winner.kind}, {winner.weight:.0%} of "
            f"the weight). The last frame is the result, in which evidence weighs the starts: {fit.mixture}."
        )
    which = f"The best of {last.n_starts} starts ({winner.kind}). " if last.n_starts > 1 else ""
    escapes = " This objective has no maximum: it can climb without explaining the paths." * ("published" in method)
    return f"{which}The last step is the result ({fit.stop_reason}).{escapes}"


def _blend(fit: irl.Fit) -> list[irl.Step]:
    """One more frame, where the result is not the winner's last step."""
    if len(fit.members) == 1:
        return []
    value = irl.soft_value_iteration(fit.task.mdp, fit.reward).value
    return [replace(fit.history[-1], reward=fit.reward, value=value, relevance=fit.relevance)]
