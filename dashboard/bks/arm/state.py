"""The Arm lab's state: what the arm learns from, under which priors, and what it follows."""

from collections.abc import Collection
from copy import deepcopy
from functools import lru_cache
from typing import Any, NamedTuple

import param

from dashboard.bks import priors
from dashboard.bks.priors import Priors
from dashboard.state import LabState, Scene
from model.arrays import Floats
from model.bks import arm

EIGHT = "Figure of eight"
TARGET = "Your target"
XS = (-1.5, 2.1)  # where a target can be
YS = (-0.3, 2.5)


class Training(NamedTuple):
    """All that the learned Jacobian depends on."""

    movements: int
    sensor_noise: float
    seed: int
    priors: Priors


class Skill(NamedTuple):
    """What a training gives."""

    seen: Floats  # (movements, 2): where the hand was seen after each random movement
    jacobian: arm.Jacobian


@lru_cache(maxsize=16)
def learned(training: Training) -> Skill:
    """Make the random movements, and learn the Jacobian from them."""
    angles, hands = arm.random_movements(training.movements, training.sensor_noise, training.seed)
    return Skill(hands, arm.learn_jacobian(angles, hands, **training.priors._asdict()))


@lru_cache(maxsize=16)
def figure_of_eight(training: Training | None) -> arm.Motion:
    """The figure of eight as an arm with this training follows it. With None, the arm knows the true Jacobian."""
    return arm.follow(learned(training).jacobian if training else arm.true_jacobian, arm.figure_of_eight())


class ArmState(LabState):
    """The arm's training, and its task. Setting a target makes that the task."""

    settings = (
        "movements",
        "sensor_noise",
        "seed",
        "a0",
        "width",
        "noise",
        "r",
        "method",
        "target_x",
        "target_y",
        "task",
    )

    a0 = priors.a0_parameter()
    width = priors.width_parameter()
    noise = priors.noise_parameter()
    r = priors.r_parameter()
    method = priors.method_parameter("local", "gp")
    movements = param.Integer(1000, bounds=(10, 5000), softbounds=(10, 5000), label="Random movements")
    sensor_noise = param.Number(0.01, bounds=(1e-4, 1), softbounds=(0.001, 0.3), label="Sensor noise (SD)")
    seed = param.Integer(0, bounds=(0, 2**31))
    task: param.Selector[str] = param.Selector(objects=[EIGHT, TARGET])
    target_x = param.Number(1.2, bounds=XS, step=0.05, label="Target x")
    target_y = param.Number(1.4, bounds=YS, step=0.05, label="Target y")

    @property
    def training(self) -> Training:
        return Training(self.movements, self.sensor_noise, self.seed, Priors.of(self.scene))

    @property
    def jacobian(self) -> arm.Jacobian:
        """The learned Jacobian, as a function from (3,) joint angles to a (2, 3) matrix."""
        return learned(self.training).jacobian

    @property
    def motion(self) -> arm.Motion:
        """The learned controller's figure of eight."""
        return deepcopy(figure_of_eight(self.training))

    @classmethod
    def _completed(cls, scene: dict[str, Any], named: Collection[str]) -> Scene:
        if ("target_x" in named or "target_y" in named) and "task" not in named:
            scene["task"] = TARGET
        return scene
