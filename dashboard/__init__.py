"""Warpglass's labs. Each displays as the last line of a notebook cell."""

lazy from dashboard.bks.arm.lab import ArmLab
lazy from dashboard.bks.kernel.lab import KernelLab
lazy from dashboard.irl.compare.lab import CompareLab
lazy from dashboard.irl.drawing import Drawing
lazy from dashboard.irl.planning.lab import PlanningLab
lazy from dashboard.irl.reward.lab import RewardLab
lazy from dashboard.lessons.lab import LessonLab
lazy from dashboard.ui.notebook import set_up_notebook

__all__ = ["ArmLab", "CompareLab", "Drawing", "KernelLab", "LessonLab", "PlanningLab", "RewardLab", "set_up_notebook"]
