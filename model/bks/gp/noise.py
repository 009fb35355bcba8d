"""How the noise varies with the inputs."""

import numpy as np

from model.arrays import Floats, Ints
from model.bks.gp.fields import Field
from model.bks.sample import LEAST_NOISE

WIDTHS = (0.1, 0.2, 0.4, 0.8, 1.6)  # to try, in a Sample's units
EVIDENCE = 2.0  # the gain in log likelihood that it takes to believe that the noise varies


def noise_field(centres: Floats, cells: Ints, squares: Floats, trust: Floats) -> Field:
    """The noise variance, from the rows' (N,) squared residuals, each weighed by its `trust`.

    `cells` says which of the (d, A) `centres` each row is nearest. The cells' mean squares are smoothed, at the width
    that best predicts each cell from the others.
    """
    n_cells = centres.shape[1]
    rows = np.bincount(cells, trust, n_cells).astype(float)
    sums = np.bincount(cells, trust * squares, n_cells).astype(float)
    means = np.maximum(sums / np.maximum(rows, 1e-300), LEAST_NOISE)
    overall = np.average(means, weights=rows, keepdims=True)

    def log_likelihood(variances: Floats) -> float:
        return float(-0.5 * rows @ (np.log(variances) + means / variances))

    best = Field.constant(len(centres), overall)
    highest = log_likelihood(np.full_like(means, overall[0])) + EVIDENCE
    for width in WIDTHS:
        field = Field(centres, np.full(centres.shape, width), masses=rows, values=means[None], default=overall)
        own_sums = [field.masses, field.masses * means]
        mass, total = np.maximum(field.sums(centres) - own_sums, 0)  # from the other cells alone
        score = log_likelihood((total + overall) / (mass + 1))
        if score > highest:
            best = field
            highest = score
    return best
