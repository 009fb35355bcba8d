"""The Arm lab's state: what the arm learns from, under which priors, and what it follows."""

from functools import lru_cache
from typing import NamedTuple

import param

from dashboard.bks.arm.plots import XS, YS
from dashboard.bks.priors import VERSIONS, Priors, PriorSettings
from dashboard.state import Snapshot
from model.arrays import Floats
from model.bks import arm

EIGHT, TARGET = "Figure of eight", "Your target"


class Training(NamedTuple):
    movements: int
    sensor_noise: float
    seed: int
    priors: Priors


class Skill(NamedTuple):
    seen: Floats  # where the hand was seen after each random movement
    jacobian: arm.Jacobian


@lru_cache(maxsize=16)
def learned(training: Training) -> Skill:
    angles, hands = arm.random_movements(*training[:3])
    return Skill(hands, arm.learn_jacobian(angles, hands, **training.priors._asdict()))


@lru_cache(maxsize=16)
def figure_of_eight(training: Training | None) -> arm.Motion:
    """With no training, by the true Jacobian."""
    return arm.follow(learned(training).jacobian if training else arm.true_jacobian, arm.figure_of_eight())


class ArmState(PriorSettings):
    lab_name = "arm"
    saved_settings = (*Training._fields[:3], *Priors._fields, "target_x", "target_y", "task")
    readings = ("movements", "error", *(f"J{row}{column}" for row in "12" for column in "123"))

    method = param.Selector(objects={name: each for name, each in VERSIONS.items() if each != "published"})
    movements = param.Integer(1000, bounds=(10, 5000), softbounds=(10, 5000), label="Random movements")
    sensor_noise = param.Number(0.01, bounds=(1e-4, 1), softbounds=(0.001, 0.3), label="Sensor noise (SD)")
    seed = param.Integer(0, bounds=(0, 2**31))
    task = param.Selector(objects=[EIGHT, TARGET])
    target_x = param.Number(1.2, bounds=XS, step=0.05, label="Target x")
    target_y = param.Number(1.4, bounds=YS, step=0.05, label="Target y")

    @property
    def training(self) -> Training:
        return Training(self.movements, self.sensor_noise, self.seed, self.priors)

    @property
    def jacobian(self) -> arm.Jacobian:
        """The learned one, as a function of the three joint angles."""
        return learned(self.training).jacobian

    @property
    def motion(self) -> arm.Motion:
        """The learned controller's figure of eight."""
        return figure_of_eight(self.training)

    def restore(self, saved: Snapshot) -> None:
        super().restore(saved)
        self.task = saved["settings"]["task"]  # which moving the target has just changed

    @param.depends("target_x", "target_y", watch=True)
    def _chase(self) -> None:
        self.task = TARGET
