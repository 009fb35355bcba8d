"""One start's climb: L-BFGS on the likelihood plus the model's own terms.

That sum is the *objective*, or the climb's *height*. SciPy minimises, so its *loss* is a constant less the objective.
"""

import numpy as np
from scipy.optimize import Bounds, minimize

from model.arrays import Floats
from model.irl.fitting.evidence import HEAD_STARTS, log_evidence
from model.irl.fitting.steps import ALONE, History, OnStep, Place, Step
from model.irl.likelihood import AnyLikelihood
from model.irl.rewards import Blocks, Start

STOP_REASONS = {0: "converged", 1: "step limit", 2: "line search stalled", 99: "converged"}  # by SciPy's status
SLOW_STEPS = 2  # a single slow step is often followed by quicker ones
WARM_UP = 5  # steps. A resumed climb has forgotten the curvature, so its first steps are slow wherever it is.
LARGEST_LOGARITHM = 15.0  # in size, of a parameter that is held as one


class Cancelled(Exception):
    """Carries a callback's StopIteration past SciPy, which would end only the current start."""


class Ascent:
    """A start's climb, which can be resumed. `steps` is its history, and `on_step` gets each step as it is taken."""

    def __init__(
        self, start: Start, likelihood: AnyLikelihood, on_step: OnStep | None = None, place: Place = ALONE
    ) -> None:
        self.start = start
        self._likelihood = likelihood
        self._place = place
        self._on_step = on_step
        self.steps = History(start, likelihood, place)
        self.stop_reason = ""
        self._offset = 0.0
        self._trial: Step | None = None  # the point that was evaluated last, which may yet be rejected
        self._ends = np.cumsum([np.size(start.origin[name]) for name in start.free])  # of each block in SciPy's vector

    def height(self) -> float:
        """The objective at the last step, or -inf before the first."""
        return self.steps.outlines[-1].objective if self.steps else -np.inf

    @property
    def has_latent(self) -> bool:
        """Whether its model has a latent layer. It must have begun."""
        return self.steps[-1].latent is not None

    @property
    def can_go_on(self) -> bool:
        """Whether it has yet to begin, or was stopped only by a limit on its steps."""
        return self.stop_reason in ("", "step limit")

    def best_case(self) -> float:
        """An upper bound on `evidence` that is cheap: what that would be if the parameters cost nothing."""
        return self.steps[-1].terms["likelihood"] + HEAD_STARTS.get(self.start.kind, 0)

    def evidence(self) -> float:
        """The log evidence at the last step, by which starts of different kinds are compared."""
        return log_evidence(self.start, self.steps[-1].parameters, self._likelihood)

    def run(self, last_step: int, tolerance: float | None = None) -> None:
        """Climb until it levels off or reaches step number `last_step`.

        With a `tolerance` the climb is rough, and ends at the first step that gains less, relative to the loss.
        """
        start = self.start
        if not self.steps:
            self._loss(self._joined(start.origin))
            self._accept()
        first = self.steps[0]
        last = self.steps[-1]
        # SciPy's tolerance is relative, so the model's normalising constants are left out of its loss.
        self._offset = first.objective - first.terms["likelihood"]
        limits = [LARGEST_LOGARITHM if name in start.logarithms else np.inf for name in start.free]
        limit = np.repeat(limits, np.diff(self._ends, prepend=0))

        def accept(_vector: Floats) -> None:
            self._accept()
            is_warming_up = last.index > 0 and len(self.steps) <= last.index + WARM_UP
            if not tolerance and not is_warming_up and self._has_levelled_off():
                raise StopIteration

        result = minimize(
            self._loss,
            self._joined(last.parameters),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(-limit, limit),
            callback=accept,
            options={"maxiter": last_step - last.index, "ftol": tolerance or start.rounding},
        )
        self.stop_reason = STOP_REASONS[result.status]

    def _has_levelled_off(self) -> bool:
        heights = [outline.objective for outline in self.steps.outlines[-1 - SLOW_STEPS :]]
        least = self.start.tolerance * max(abs(self._offset - heights[-1]), 1)
        return len(heights) > SLOW_STEPS and bool(np.diff(heights).max() <= least)

    def _joined(self, blocks: Blocks) -> Floats:
        return np.concatenate([np.ravel(blocks[name]) for name in self.start.free])

    def _loss(self, vector: Floats) -> tuple[float, Floats]:
        start = self.start
        parameters = dict(self.start.origin)
        vector = vector.copy()
        begin = 0
        for name, end in zip(start.free, self._ends, strict=True):
            parameters[name] = vector[begin:end].reshape(np.shape(parameters[name]))
            begin = end
        try:
            self._trial, gradients = Step.at(start, parameters, self._likelihood, self._place, len(self.steps))
        except np.linalg.LinAlgError:  # a singular covariance, or a reward at which trips diverge
            if not self.steps:
                raise
            return self._wall(vector)
        self._trial_slope = -self._joined(gradients)
        return self._offset - self._trial.objective, self._trial_slope

    def _wall(self, vector: Floats) -> tuple[float, Floats]:
        """A stand-in for a loss that has no value: it rises as fast as the true one fell, so the search steps back."""
        self._trial = None
        last = self.steps[-1]
        promised = abs(float(self._slope @ (vector - self._joined(last.parameters))))
        return self._offset - last.objective + promised, -3 * self._slope

    def _accept(self) -> None:
        """L-BFGS-B accepts a step only at the point that it evaluated last."""
        if self._trial is None:
            raise StopIteration
        self.steps.append(self._trial)
        self._slope = self._trial_slope
        if self._on_step:
            self._on_step(self._trial)
