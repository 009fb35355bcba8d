"""The Kernel lab's results as files."""

import numpy as np
import pandas as pd

from dashboard.bks.kernel.columns import faults_in, in_cells, values_in
from dashboard.bks.kernel.plots.painters import PLAYER, CurvePainter, SurfacePainter
from dashboard.bks.kernel.rivals import regressor_for
from dashboard.bks.kernel.state import OWN_DATA, KernelState
from dashboard.saving import scripts, slides, tables
from model.arrays import Floats
from model.bks import BKSRegressor
from model.tables.names import distinct


def table(lab: KernelState) -> bytes:
    """A line for each of the user's rows, and then for each added point."""
    given = lab.original
    edits = lab.point_edits
    names = list(given.columns)
    if lab.dataset == OWN_DATA and lab.table is not None:
        rows = lab.table.frame.apply(tables.as_written).reset_index(drop=True)
        values = values_in(lab.table, names)
        status = {at: f"left out: {why}" for at, why in faults_in(lab.table, names).items()}
        added = [in_cells(lab.table, names, point) for point in edits.added]
    else:
        values = np.column_stack([given.x, given.y])
        rows = pd.DataFrame(values, columns=distinct(list(given.labels)))
        status = {}
        added = [dict(zip(rows, point, strict=True)) for point in edits.added]
    given_lines = np.delete(np.arange(len(rows)), list(status))
    point_lines = np.concatenate([given_lines[edits.kept(len(given.y))], len(rows) + np.arange(len(added))])
    if added:
        rows = pd.concat([rows.astype(object), pd.DataFrame(added, dtype=object)], ignore_index=True)
        values = np.vstack([values, edits.added])

    regressor = regressor_for(lab.points, lab.priors)
    status |= dict.fromkeys(given_lines.tolist(), "removed")
    for line, is_aside in zip(point_lines.tolist(), regressor.set_aside_, strict=True):
        if line < len(rows) - len(added):
            status[line] = "set aside" if is_aside else "fitted"
        else:
            status[line] = "added, and set aside" if is_aside else "added"
    results = _predictions(regressor, values[:, :-1])
    results.insert(0, "status", pd.Series(status))
    results["outlier_score"] = pd.Series(regressor.outlier_scores_, point_lines)
    return tables.as_csv([*rows.items(), *results.items()])


def _predictions(regressor: BKSRegressor, inputs: Floats) -> pd.DataFrame:
    """A line for each row of the (n, d) inputs, which is empty where one of them is NaN."""
    lines = np.flatnonzero(~np.isnan(inputs).any(1))
    fits = regressor.local_fits(inputs[lines])
    columns = {"prediction": fits.mean, "std": fits.std, "low": fits.low, "high": fits.high}
    for name, block in (("slope", fits.slope), ("width", fits.width)):
        columns |= {f"{name}_{number}": each for number, each in enumerate(block.T, 1)}
    return pd.DataFrame(columns, lines).reindex(range(len(inputs)))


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
