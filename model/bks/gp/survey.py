"""Kernel shaping at some of the rows, the anchors, which tells the GP where to look closely and what to ignore."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, ndtr

from model.arrays import Floats, Ints
from model.bks.gp.fields import Field
from model.bks.local.em import Prior, Shapes
from model.bks.local.starts import shape
from model.bks.sample import Sample

ANCHORS = 128  # the most that one round adds
ROUNDS = 4
UNEXPLAINED = 3.0  # in SDs: a row that is missed by more calls for an anchor nearby
OUTLYING = 4.5  # in SDs: a row that is missed by so much is as likely an outlier as not
LEAST_TRUST = 1e-30  # keeps denormal numbers out
REACH = 100.0  # the widest kernel's weight, against 1 for the typical width, which holds far from all anchors


class Survey(NamedTuple):
    """What the local models at the anchors found."""

    log_widths: Field  # of their kernels, along each input
    noise: Field  # its variance
    residuals: Floats  # (N,): of each row, from its nearest anchor's local model
    variances: Floats  # (N,): what that model expects of their squares
    cells: Ints  # (N,): each row's nearest anchor


def survey(sample: Sample, prior: Prior) -> Survey:
    """Anchors start evenly spread, and then gather where the nearest one's local model misses."""
    points = sample.inputs.T
    unexplained = np.arange(len(sample.y))
    anchors = points[:0]
    parts = list[Shapes]()
    for _ in range(ROUNDS):
        picks = np.linspace(0, len(unexplained) - 1, min(ANCHORS, len(unexplained))).astype(int)
        added = np.unique(points[unexplained[picks]], axis=0)
        anchors = np.vstack([anchors, added])
        added_shapes, _ = shape(sample, prior, added)
        parts.append(added_shapes)
        shapes = Shapes.joined(parts)
        distances, cells = KDTree(anchors).query(points)
        expected = shapes.mean[cells] + (shapes.slope[cells] * (points - anchors[cells])).sum(1)
        variances = (shapes.noise + shapes.mean_variance)[cells]
        missed = (sample.misses(sample.y - expected, variances) > UNEXPLAINED) & (distances > 0)
        by_chance = 2 * ndtr(-UNEXPLAINED) * np.bincount(cells)  # in a large sample, every cell has some
        is_poorly_served = np.bincount(cells, missed) > by_chance + 3 * by_chance**0.5
        unexplained = np.flatnonzero(missed & is_poorly_served[cells])
        if not len(unexplained):
            break
    widths = shapes.h.T ** (-0.5 / prior.r)
    rows = np.bincount(cells, minlength=len(anchors))
    logs = np.log(widths)
    masses = rows / widths.prod(0)  # narrow kernels count for more
    masses = REACH * masses / masses.min()
    log_widths = Field(anchors.T, widths, masses, values=logs, default=np.average(logs, 1, rows))
    noise = Field(anchors.T, widths, masses, values=shapes.noise[None], default=np.median(shapes.noise, keepdims=True))
    return Survey(log_widths, noise, residuals=sample.y - expected, variances=variances, cells=cells)


def trust(misses: Floats) -> Floats:
    """The probability that a row is no outlier, given how many SDs it is from what was expected."""
    return np.maximum(expit(0.5 * (OUTLYING**2 - misses**2)), LEAST_TRUST)
