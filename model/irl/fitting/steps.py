"""What a climb leaves behind: its steps, and a history of them that stays small on a large task."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple, overload

from model.arrays import Floats
from model.irl.likelihood import AnyLikelihood
from model.irl.rewards import Blocks, Start, Surface
from model.threads import single_threaded_blas

MOST_KEPT_BYTES = 200_000_000  # of whole steps, between all the starts of a fit


class Place(NamedTuple):
    """Which of a fit's starts this is."""

    number: int  # counted from 0
    n_starts: int


ALONE = Place(number=0, n_starts=1)


@dataclass(frozen=True, eq=False)
class Step:
    """The model after an accepted optimiser step, as `on_step` gets it and `fit.history` holds it."""

    start: int  # which of the fit's starts took it, counted from 0
    n_starts: int
    kind: str  # of model: "deep", "ridge", "one layer" or "linear"
    index: int  # the step's number. Step 0 is the starting point.
    terms: dict[str, float]  # by name. They sum to the objective.
    reward: Floats  # shaped as `fit.reward`
    value: Floats  # (S,): the soft value of that reward; for trips, of reaching the last trip's destination
    relevance: Floats | None  # (F,): of each feature, in the model's own units
    latent: Floats | None  # (S, Q): the latent layer D, if the model has one
    surface: Surface | None  # reward as a function of D
    parameters: Blocks
    turn_costs: dict[str, float] = field(default_factory=dict)  # by kind, for trips

    @classmethod
    def at(
        cls, start: Start, parameters: Blocks, likelihood: AnyLikelihood, place: Place = ALONE, index: int = 0
    ) -> tuple[Step, Blocks]:
        """The step at these parameters, and the objective's gradient there."""
        model = start.evaluate(parameters)
        log_probability, slope = likelihood(model.reward)
        terms = {"likelihood": log_probability, **model.terms}
        reward, turn_costs = likelihood.unpack(model.reward)
        step = cls(
            start=place.number,
            n_starts=place.n_starts,
            kind=start.kind,
            index=index,
            terms=terms,
            reward=reward,
            value=likelihood.value,
            relevance=model.relevance,
            latent=model.latent,
            surface=model.surface,
            parameters=parameters,
            turn_costs=turn_costs,
        )
        return step, model.pullback(slope)

    @property
    def objective(self) -> float:
        """What the fit maximises: the log likelihood plus the model's own terms."""
        return sum(self.terms.values())

    def __repr__(self) -> str:
        terms = ", ".join(f"{name} {value:.2f}" for name, value in self.terms.items())
        return f"Step {self.index} of start {self.start} ({self.kind}): objective {self.objective:.2f} ({terms})"


OnStep = Callable[[Step], object]


def quietly(_step: Step) -> None:
    """An `on_step` that does nothing. A fit whose steps are watched prints no progress."""


class Outline(NamedTuple):
    """A step without anything that grows with the number of states."""

    terms: dict[str, float]
    parameters: Blocks

    @property
    def objective(self) -> float:
        """As `Step.objective`."""
        return sum(self.terms.values())


class History(Sequence[Step]):
    """One start's steps, from step 0.

    It keeps as many whole as it has room for, and the last. Any other is worked out again when it is read.
    """

    def __init__(self, start: Start, likelihood: AnyLikelihood, place: Place) -> None:
        self.outlines: list[Outline] = []
        self._whole: dict[int, Step] = {}
        self._start = start
        self._likelihood = copy(likelihood)
        self._place = place

    def append(self, step: Step) -> None:
        """Add the next step. If there is no more room, the one before it is kept only in outline."""
        if step.index > room_for(step):
            del self._whole[step.index - 1]
        self._whole[step.index] = step
        self.outlines.append(Outline(step.terms, step.parameters))

    def cut(self, length: int) -> None:
        """Forget all but the first `length` steps."""
        del self.outlines[length:]
        self._whole = {index: step for index, step in self._whole.items() if index < length}
        if length:
            self._whole[length - 1] = self[-1]

    def __len__(self) -> int:
        return len(self.outlines)

    @overload
    def __getitem__(self, index: int) -> Step: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[Step, ...]: ...

    def __getitem__(self, index: int | slice) -> Step | tuple[Step, ...]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return tuple(self[each] for each in chosen)
        return self._whole.get(chosen) or self._rebuilt(chosen)

    def __repr__(self) -> str:
        return f"History({len(self)} steps of start {self._place.number})"

    @single_threaded_blas()
    def _rebuilt(self, index: int) -> Step:
        outline = self.outlines[index]
        step, _ = Step.at(self._start, outline.parameters, copy(self._likelihood), self._place, index)
        return replace(step, terms=outline.terms)  # planning from another guess would change their last digits


def room_for(step: Step) -> int:
    """How many steps like this one its start may hold."""
    size = sum(array.nbytes for array in (step.reward, step.value, step.latent) if array is not None)
    return max(MOST_KEPT_BYTES // (step.n_starts * size), 1)
