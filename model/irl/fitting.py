"""One fit loop for every reward model: L-BFGS on the likelihood plus the model's own terms."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from model.arrays import Floats, finite
from model.irl.likelihood import Likelihood
from model.irl.maxent import evaluate_linear
from model.irl.mdp import Demos, Task
from model.irl.rewards import Evaluation, RewardFunction, RewardModel, Surface
from model.threads import single_threaded_blas

HEAT_STEPS, FINALISTS, FINAL_STEPS = 50, 3, 200  # all starts run a heat, and the best few run on
HEAT_TOLERANCE, FINAL_TOLERANCE = 1e-4, 1e-5  # on a step's gain, relative to the loss
PLANNING_TOLERANCE = 1e-8  # on the values, relative to the largest
STOP_REASONS = ("converged", "step limit", "line search stalled")  # by SciPy's status


@dataclass(frozen=True, eq=False)
class Step:
    """The model after an accepted optimiser step. Step 0 is the starting point."""

    start: int
    index: int
    terms: dict[str, float]  # they sum to the objective
    reward: Floats
    value: Floats  # the soft value of that reward
    latent: Floats | None  # the latent layer D, (S, 2), if the model has one
    surface: Surface | None  # reward as a function of D
    parameters: Floats

    @property
    def objective(self) -> float:
        return sum(self.terms.values())

    def __repr__(self) -> str:
        terms = ", ".join(f"{name} {value:.2f}" for name, value in self.terms.items())
        return f"Step {self.index} of start {self.start}: objective {self.objective:.2f} ({terms})"


@dataclass(frozen=True, eq=False)
class Fit:
    """The winning start's steps. The last one is the result."""

    history: tuple[Step, ...]
    stop_reason: str
    task: Task
    _function: RewardFunction

    @property
    def reward(self) -> Floats:
        return self.history[-1].reward

    @property
    def latent(self) -> Floats | None:
        return self.history[-1].latent

    def reward_for(self, features: ArrayLike) -> Floats:
        """The learned reward of other states, from their (n, F) features."""
        features, n_features = finite(features, "features"), self.task.features.shape[1]
        if features.ndim != 2 or features.shape[1] != n_features or not len(features):
            raise ValueError(f"features must have shape (n, {n_features}), not {features.shape}.")
        return self._function.reward_for(self.history[-1].parameters, features)

    def __repr__(self) -> str:
        last = self.history[-1]
        return f"Fit({last.index} steps, objective {last.objective:.2f}, {self.stop_reason})"


def fit(
    model: RewardModel, task: Task, demos: Demos, seed: int = 0, on_step: Callable[[Step], object] | None = None
) -> Fit:
    """Learn a reward that explains `demos`.

    `on_step` gets every accepted step of every start, and can raise StopIteration to keep the best so far.
    """
    if isinstance(model, type):
        raise TypeError(f"model must be an instance: write {model.__name__}(), with the brackets.")
    if not isinstance(task, Task):
        raise TypeError(f"task must be a Task, not a {type(task).__name__}: use Task(mdp, features) or grid.task.")
    likelihood = Likelihood(task.mdp, demos, PLANNING_TOLERANCE * (1 - task.mdp.discount))

    def fit_linear(basis: Floats) -> Floats:
        ascent = _Ascent(partial(evaluate_linear, basis), likelihood, np.zeros(basis.shape[1]))
        ascent.run(HEAT_STEPS, HEAT_TOLERANCE)
        return ascent.steps[-1].reward

    with single_threaded_blas():
        function = model.bind(task, np.random.default_rng(seed))
        ascents = [
            _Ascent(function.evaluate, likelihood, start, number, on_step)
            for number, start in enumerate(function.starts(fit_linear))
        ]
        try:
            if len(ascents) > FINALISTS:
                for ascent in ascents:
                    ascent.run(HEAT_STEPS, HEAT_TOLERANCE)
                ascents = sorted(ascents, key=_Ascent.height)[-FINALISTS:]
            for ascent in ascents:
                ascent.run(FINAL_STEPS, FINAL_TOLERANCE)
            cancelled = False
        except _Cancelled:
            cancelled = True
    best = max(ascents, key=_Ascent.height)
    return Fit(tuple(best.steps), "cancelled" if cancelled else best.stop_reason, task, function)


class _Cancelled(Exception):
    """Carries a callback's StopIteration past SciPy, which would end only the current start."""


@dataclass(eq=False)
class _Ascent:
    """One start's climb, which can be resumed."""

    evaluate: Callable[[Floats], Evaluation]
    likelihood: Likelihood
    origin: Floats
    number: int = 0
    on_step: Callable[[Step], object] | None = None
    steps: list[Step] = field(default_factory=list)
    stop_reason: str = ""
    _offset: float = 0.0

    def height(self) -> float:
        return self.steps[-1].objective if self.steps else -np.inf

    def run(self, last_step: int, tolerance: float) -> None:
        if not self.steps:
            self._loss(self.origin)
            self._accept()
        first = self.steps[0]
        # SciPy's tolerance is relative, so the model's normalising constants are left out of its loss.
        self._offset = first.objective - first.terms["likelihood"]
        options = {"maxiter": last_step - self.steps[-1].index, "ftol": tolerance}
        result = minimize(
            self._loss, self.steps[-1].parameters, jac=True, method="L-BFGS-B", callback=self._accept, options=options
        )
        self.stop_reason = STOP_REASONS[result.status]

    def _loss(self, parameters: Floats) -> tuple[float, Floats]:
        parameters = parameters.copy()
        model = self.evaluate(parameters)
        log_probability, slope = self.likelihood(model.reward)
        terms = {"likelihood": log_probability, **model.terms}
        self._trial = Step(
            self.number, len(self.steps), terms, model.reward, self.likelihood.value, model.latent,
            model.surface, parameters,
        )  # fmt: skip
        return self._offset - self._trial.objective, -model.pullback(slope)

    def _accept(self, _parameters: Floats | None = None) -> None:
        """L-BFGS-B accepts a step only at the point that it evaluated last."""
        self.steps.append(self._trial)
        if self.on_step:
            try:
                self.on_step(self._trial)
            except StopIteration:
                raise _Cancelled from None
