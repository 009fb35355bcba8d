"""The Kernel lab's results as files."""

from dashboard.bks.kernel.plots.painters import PLAYER, CurvePainter, SurfacePainter
from dashboard.bks.kernel.state import KernelState
from dashboard.saving import scripts, slides, tables


def table(lab: KernelState) -> bytes:
    points = lab.points
    regressor = lab.regressor
    fits = regressor.local_fits(points.inputs)
    columns = list(zip(points.labels, [*points.inputs.T, points.y], strict=True))
    columns += [("prediction", fits.mean), ("std", fits.std), ("outlier_score", regressor.outlier_scores_)]
    for name, block in (("slope", fits.slope), ("width", fits.width)):
        columns += [(f"{name}_{number}", each) for number, each in enumerate(block.T, 1)]
    return tables.as_csv(columns)


def script(lab: KernelState) -> bytes:
    points = lab.points
    lines = [
        f"names = {list(points.labels)!r}",
        f"X = np.transpose({scripts.literal(points.inputs.T.tolist())})",
        f"y = np.array({scripts.literal(points.y.tolist())})\n",
        f"regressor = bks.BKSRegressor({scripts.keywords(lab.priors._asdict())}).fit(X, y)",
        "mean, std = regressor.predict(X, return_std=True)",
        "print(mean)",
    ]
    return scripts.script("import numpy as np\n\nfrom model import bks", lines)


def run_slides(lab: KernelState) -> bytes:
    painter = CurvePainter() if lab.points.x.ndim == 1 else SurfacePainter()
    panels = painter.panels()
    sitting = painter.sitting(lab)
    still, local = painter.whole(sitting)
    return slides.slides(f"Kernel shaping: {lab.dataset}", panels, still, painter.frames(sitting, local), **PLAYER)
