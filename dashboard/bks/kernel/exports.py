"""The Kernel lab's results as files."""

from typing import NamedTuple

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


class _Lines(NamedTuple):
    """The CSV's lines before any results: the user's rows, and then the added points."""

    cells: pd.DataFrame
    values: Floats  # (lines, d + 1): the inputs and the target, with NaN where a cell is no number
    faults: dict[int, str]  # by line, why it gives no point


def table(lab: KernelState) -> bytes:
    """A CSV with a line for each of the user's rows, and then for each added point."""
    lines = _lines(lab)
    edits = lab.point_edits
    n_rows = len(lines.cells) - len(edits.added)
    given_lines = np.delete(np.arange(n_rows), list(lines.faults))
    kept_lines = given_lines[edits.kept(len(lab.original.y))]
    point_lines = np.concatenate([kept_lines, n_rows + np.arange(len(edits.added))])

    regressor = regressor_for(lab.points, lab.priors)
    status = {line: f"left out: {why}" for line, why in lines.faults.items()}
    status |= dict.fromkeys(given_lines.tolist(), "removed")  # unless it is found among the points below
    for line, is_aside in zip(point_lines.tolist(), regressor.set_aside_, strict=True):
        if line < n_rows:
            status[line] = "set aside" if is_aside else "fitted"
        else:
            status[line] = "added, and set aside" if is_aside else "added"
    results = _predictions(regressor, lines.values[:, :-1])
    results.insert(0, "status", pd.Series(status))
    results["outlier_score"] = pd.Series(regressor.outlier_scores_, point_lines)
    return tables.as_csv([*lines.cells.items(), *results.items()])


def _lines(lab: KernelState) -> _Lines:
    given = lab.original
    edits = lab.point_edits
    names = list(given.columns)
    if lab.dataset == OWN_DATA and lab.table is not None:
        cells = lab.table.frame.apply(tables.as_written).reset_index(drop=True)
        values = values_in(lab.table, names)
        faults = faults_in(lab.table, names)
        added = [in_cells(lab.table, names, point) for point in edits.added]
    else:
        values = np.column_stack([given.x, given.y])
        cells = pd.DataFrame(values, columns=distinct(list(given.labels)))
        faults = {}
        added = [dict(zip(cells, point, strict=True)) for point in edits.added]
    if added:
        cells = pd.concat([cells.astype(object), pd.DataFrame(added, dtype=object)], ignore_index=True)
        values = np.vstack([values, edits.added])
    return _Lines(cells, values, faults)


def _predictions(regressor: BKSRegressor, inputs: Floats) -> pd.DataFrame:
    """A line for each row of the (n, d) inputs, which is empty where one of them is NaN."""
    lines = np.flatnonzero(~np.isnan(inputs).any(1))
    fits = regressor.local_fits(inputs[lines])
    columns = {"prediction": fits.mean, "std": fits.std, "low": fits.low, "high": fits.high}
    for name, block in (("slope", fits.slope), ("width", fits.width)):
        columns |= {f"{name}_{number}": each for number, each in enumerate(block.T, 1)}
    return pd.DataFrame(columns, lines).reindex(range(len(inputs)))


def script(lab: KernelState) -> bytes:
    """Python that holds the points on screen, and fits them with the present priors."""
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
    """The EM's iterations at the query, as one HTML file."""
    painter = CurvePainter() if lab.points.x.ndim == 1 else SurfacePainter()
    panels = painter.panels()
    sitting = painter.sitting(lab)
    still, local = painter.whole(sitting)
    return slides.slides(f"Kernel shaping: {lab.dataset}", panels, still, painter.frames(sitting, local), **PLAYER)
