"""One start's climb: L-BFGS on the likelihood plus the model's own terms."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize

from model.arrays import Floats
from model.irl.evidence import HEAD_STARTS, log_evidence
from model.irl.likelihood import Likelihood
from model.irl.rewards import Blocks, Start, Surface

STOP_REASONS = {0: "converged", 1: "step limit", 2: "line search stalled", 99: "converged"}  # by SciPy's status
SLOW_STEPS, ROUNDING = 2, 1e-15  # a single slow step is often followed by quicker ones
LARGEST_LOGARITHM = 15.0
CLIFF = 1e12  # the loss where a covariance is numerically singular, from which the line search backs away


@dataclass(frozen=True, eq=False)
class Step:
    """The model after an accepted optimiser step. Step 0 is the starting point."""

    start: int
    n_starts: int
    kind: str  # of model: "deep", "ridge", "one layer" or "linear"
    index: int
    terms: dict[str, float]  # they sum to the objective
    reward: Floats
    value: Floats  # the soft value of that reward
    relevance: Floats | None  # of each feature, in the model's own units
    latent: Floats | None  # the latent layer D, if the model has one
    surface: Surface | None  # reward as a function of D
    parameters: Blocks

    @classmethod
    def at(
        cls, start: Start, parameters: Blocks, likelihood: Likelihood, place: tuple[int, int] = (0, 1), index: int = 0
    ) -> tuple["Step", Blocks]:
        """With the objective's gradient."""
        model = start.evaluate(parameters)
        log_probability, slope = likelihood(model.reward)
        terms = {"likelihood": log_probability, **model.terms}
        step = cls(
            *place, start.kind, index, terms, model.reward, likelihood.value,
            model.relevance, model.latent, model.surface, parameters,
        )  # fmt: skip
        return step, model.pullback(slope)

    @property
    def objective(self) -> float:
        return sum(self.terms.values())

    def __repr__(self) -> str:
        terms = ", ".join(f"{name} {value:.2f}" for name, value in self.terms.items())
        return f"Step {self.index} of start {self.start} ({self.kind}): objective {self.objective:.2f} ({terms})"


OnStep = Callable[[Step], object]


class Cancelled(Exception):
    """Carries a callback's StopIteration past SciPy, which would end only the current start."""


class Ascent:
    """A start's climb, which can be resumed. `place` is its number, and how many starts there are."""

    def __init__(
        self, start: Start, likelihood: Likelihood, on_step: OnStep | None = None, place: tuple[int, int] = (0, 1)
    ) -> None:
        self.start, self._likelihood, self._place, self._on_step = start, likelihood, place, on_step
        self.steps: list[Step] = []
        self.stop_reason, self._offset = "", 0.0
        self._ends = np.cumsum([np.size(start.origin[name]) for name in start.free])

    def height(self) -> float:
        return self.steps[-1].objective if self.steps else -np.inf

    @property
    def has_latent(self) -> bool:
        return self.steps[-1].latent is not None

    def best_case(self) -> float:
        """The evidence, if the present fit cost nothing."""
        return self.steps[-1].terms["likelihood"] + HEAD_STARTS.get(self.start.kind, 0)

    def evidence(self) -> float:
        return log_evidence(self.start, self.steps[-1].parameters, self._likelihood)

    def run(self, last_step: int, tolerance: float | None = None) -> None:
        """A rough climb has a `tolerance`, and ends at the first step that gains less, relative to the loss."""
        start = self.start
        if not self.steps:
            self._loss(self._joined(start.origin))
            self._accept()
        first, last = self.steps[0], self.steps[-1]
        # SciPy's tolerance is relative, so the model's normalising constants are left out of its loss.
        self._offset = first.objective - first.terms["likelihood"]
        limits = [LARGEST_LOGARITHM if name in start.logarithms else np.inf for name in start.free]
        limit = np.repeat(limits, np.diff(self._ends, prepend=0))

        def accept(_vector: Floats) -> None:
            self._accept()
            if not tolerance and self._has_levelled_off():
                raise StopIteration

        result = minimize(
            self._loss, self._joined(last.parameters), jac=True, method="L-BFGS-B", bounds=Bounds(-limit, limit),
            callback=accept, options={"maxiter": last_step - last.index, "ftol": tolerance or ROUNDING},
        )  # fmt: skip
        self.stop_reason = STOP_REASONS[result.status]

    def _has_levelled_off(self) -> bool:
        heights = [step.objective for step in self.steps[-1 - SLOW_STEPS :]]
        least = self.start.tolerance * max(abs(self._offset - heights[-1]), 1)
        return len(heights) > SLOW_STEPS and bool(np.diff(heights).max() <= least)

    def _joined(self, blocks: Blocks) -> Floats:
        return np.concatenate([np.ravel(blocks[name]) for name in self.start.free])

    def _loss(self, vector: Floats) -> tuple[float, Floats]:
        start, parameters, vector, begin = self.start, dict(self.start.origin), vector.copy(), 0
        for name, end in zip(start.free, self._ends, strict=True):
            parameters[name], begin = vector[begin:end].reshape(np.shape(parameters[name])), end
        try:
            self._trial, gradients = Step.at(start, parameters, self._likelihood, self._place, len(self.steps))
        except np.linalg.LinAlgError:
            return CLIFF, np.zeros_like(vector)
        return self._offset - self._trial.objective, -self._joined(gradients)

    def _accept(self) -> None:
        """L-BFGS-B accepts a step only at the point that it evaluated last."""
        self.steps.append(self._trial)
        if self._on_step:
            self._on_step(self._trial)
