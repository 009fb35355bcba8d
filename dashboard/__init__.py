"""Warpglass's labs. Each displays as the last line of a notebook cell."""

from typing import TYPE_CHECKING

from dashboard.labs import LABS

__all__ = ["ArmLab", "CompareLab", "Drawing", "KernelLab", "LessonLab", "PlanningLab", "RewardLab", "set_up_notebook"]

if TYPE_CHECKING:
    from dashboard.bks.arm.lab import ArmLab
    from dashboard.bks.kernel.lab import KernelLab
    from dashboard.irl.compare.lab import CompareLab
    from dashboard.irl.drawing import Drawing
    from dashboard.irl.planning.lab import PlanningLab
    from dashboard.irl.reward.lab import RewardLab
    from dashboard.lessons.lab import LessonLab
    from dashboard.ui.notebook import set_up_notebook
else:

    def __getattr__(name: str) -> object:
        if name == "Drawing":
            from dashboard.irl.drawing import Drawing

            return Drawing
        if name == "set_up_notebook":
            from dashboard.ui.notebook import set_up_notebook

            return set_up_notebook
        for entry in LABS.values():
            if entry.class_name == name:
                return entry.load()
        raise AttributeError(f"module 'dashboard' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
