"""The one table of labs."""

from importlib import import_module
from typing import NamedTuple

lazy from dashboard.lab import Lab


class Entry(NamedTuple):
    """Where a lab's class is, and where the lab is offered."""

    class_name: str
    package: str
    tab: str = ""  # its title in the served page, if it has a tab there
    in_lessons: bool = True

    def load(self) -> type[Lab]:
        """Import the lab's class. Doing so on first use lets a page open without the other labs' libraries."""
        return getattr(import_module(f"dashboard.{self.package}.lab"), self.class_name)


LABS = {  # by the name that links, files and lessons use
    "planning": Entry("PlanningLab", "irl.planning"),
    "reward": Entry("RewardLab", "irl.reward", "Reward lab"),
    "compare": Entry("CompareLab", "irl.compare", "Compare", in_lessons=False),
    "kernel": Entry("KernelLab", "bks.kernel", "Kernel lab"),
    "arm": Entry("ArmLab", "bks.arm", "Arm lab"),
    "lessons": Entry("LessonLab", "lessons", "Lessons", in_lessons=False),
}
