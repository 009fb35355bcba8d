"""One fit to a scene, running ahead on a worker thread."""

from concurrent.futures import Future
from dataclasses import replace
from itertools import count

from dashboard.labs.background import FITTERS
from dashboard.labs.catalogue import METHODS
from dashboard.plots.own_task import OwnTask
from dashboard.plots.scene import Scene
from model import irl

_numbers = count()


class Run:
    """`future` ends with the Fit, or with None if there is no demonstration."""

    def __init__(self, scene: Scene | OwnTask, method: str) -> None:
        self.number, self.scene, self.method = next(_numbers), scene, method
        self._steps: list[irl.Step] = []
        self._latest: irl.Step | None = None
        self._begun, self._resumed, self._cancelled = 0, 0, False  # the first two count starts
        self.future: Future[irl.Fit | None] = FITTERS.submit(self._fit)

    @property
    def steps(self) -> list[irl.Step]:
        """What there is to play so far. When several starts race, that is nothing until one has won."""
        return list(self._steps)

    @property
    def result(self) -> irl.Fit | None:
        return self.future.result() if self.future.done() and not self.future.exception() else None

    @property
    def race(self) -> tuple[str, float] | None:
        """While starts race: what is happening, and roughly what share of it is done."""
        step = self._latest
        if step is None or step.n_starts == 1 or self.future.done():
            return None
        now = f"start {step.start + 1} ({step.kind}) is at step {step.index}"
        stage = "Those still in the race run on" if self._resumed else f"{step.n_starts} starts race"
        return f"{stage}: {now}.", (self._begun + self._resumed) / (2 * step.n_starts)

    @property
    def verdict(self) -> str:
        return _verdict(self.result, self.method) if self.result else ""

    def cancel(self) -> None:
        self._cancelled = True

    def _fit(self) -> irl.Fit | None:
        if self._cancelled or self.scene.is_empty:
            return None
        fit = irl.fit(METHODS[self.method].model, self.scene.task, self.scene.demos, self.scene.seed, self._record)
        self._steps = [*fit.history, *_blend(fit)]
        return fit

    def _record(self, step: irl.Step) -> None:
        self._begun += step.index == 0
        self._resumed += step.index > 0 and self._latest is not None and step.start != self._latest.start
        self._latest = step
        if step.n_starts == 1:
            self._steps.append(step)
        if self._cancelled:
            raise StopIteration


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
