"""How the noise varies with the inputs."""

import numpy as np

from model.arrays import Floats, Ints
from model.bks.gp.fields import Field
from model.bks.sample import LEAST_NOISE

WIDTHS = (0.1, 0.2, 0.4, 0.8, 1.6)  # to try, in a Sample's units
EVIDENCE = 2.0  # the gain in log likelihood that it takes to believe that the noise varies


def noise_field(centres: Floats, cells: Ints, squares: Floats, trust: Floats) -> Field:
    """Smooths the rows' `squares`, pooled by cell, at the width that best predicts each cell from the others."""
    rows, sums = (np.bincount(cells, each, centres.shape[1]).astype(float) for each in (trust, trust * squares))
    means = np.maximum(sums / np.maximum(rows, 1e-300), LEAST_NOISE)
    overall = np.average(means, weights=rows, keepdims=True)

    def log_likelihood(variances: Floats) -> float:
        return float(-0.5 * rows @ (np.log(variances) + means / variances))

    best = Field.constant(len(centres), overall)
    highest = log_likelihood(overall + 0 * means) + EVIDENCE
    for width in WIDTHS:
        field = Field(centres, np.full(centres.shape, width), rows, means[None], overall)
        mass, total = np.maximum(field.sums(centres) - [field.masses, field.masses * means], 0)
        if (score := log_likelihood((total + overall) / (mass + 1))) > highest:
            best = field
            highest = score
    return best
