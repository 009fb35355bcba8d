"""Warpglass's labs. Each displays as the last line of a notebook cell."""

from dashboard.labs.arm import ArmLab
from dashboard.labs.compare import CompareLab
from dashboard.labs.drawing import Drawing
from dashboard.labs.kernel import KernelLab
from dashboard.labs.reward import RewardLab

__all__ = ["ArmLab", "CompareLab", "Drawing", "KernelLab", "RewardLab"]
