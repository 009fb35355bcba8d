"""Warpglass's labs. Each displays as the last line of a notebook cell."""

from importlib import import_module
from typing import Any

HOMES = {  # each is imported when it is first used, so that a page opens without the other labs' libraries
    "ArmLab": "bks.arm.view",
    "CompareLab": "irl.compare.view",
    "Drawing": "irl.drawing",
    "KernelLab": "bks.kernel.lab",
    "LessonLab": "lessons.lab",
    "PlanningLab": "irl.planning.view",
    "RewardLab": "irl.reward.lab",
}
__all__ = list(HOMES)


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'dashboard' has no attribute {name!r}")
    return getattr(import_module(f"dashboard.{HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
