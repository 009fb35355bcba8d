"""The Arm lab's results as files."""

from dashboard.bks.arm.plots import TITLES, ArmPlots
from dashboard.bks.arm.state import ArmState
from dashboard.saving import scripts, slides
from dashboard.ui.figures import SlidePlot


def script(lab: ArmState) -> bytes:
    """Python that trains the arm as the lab does, and prints its tracking error."""
    training = lab.training
    priors = scripts.keywords(training.priors._asdict())
    lines = [
        f"angles, hands = arm.random_movements({training.movements}, {training.sensor_noise}, seed={training.seed})",
        f"jacobian = arm.learn_jacobian(angles, hands, {priors})",
        "motion = arm.follow(jacobian, arm.figure_of_eight())",
        "print(motion.error)",
    ]
    return scripts.script("from model.bks import arm", lines)


def run_slides(lab: ArmState) -> bytes:
    """Both arms' figures of eight, as one HTML file."""
    plots = ArmPlots()
    panels = {title: SlidePlot(each.figure, plots.aspect) for title, each in zip(TITLES, plots.arms, strict=True)}
    title = f"The figure of eight, after {lab.movements:,} random movements"
    still = plots.backdrop(lab.training, with_route=True)
    return slides.slides(title, panels, still, plots.eight(lab.training), **plots.PLAYER)
