"""Where each query's EM starts, and when it is started again."""

from collections.abc import Callable

import numpy as np

from model.arrays import Floats, Ints
from model.bks.local import em
from model.bks.local.em import Data, Prior, Shapes, Starts, Trace
from model.bks.sample import MAD_TO_SD, Sample

NOISE_NEIGHBOURS = 40  # the rows from which the noise near a query is estimated
Engine = Callable[[Data, Starts, Prior, Trace], Shapes]


def shape(sample: Sample, prior: Prior, queries: Floats, engine: Engine = em.shape_kernels) -> tuple[Shapes, Starts]:
    """The local models at (n, d) queries in the sample's coordinates, and the starts that led to them."""
    distances, neighbours = sample.tree.query(queries, min(sample.tree.n, NOISE_NEIGHBOURS))
    noise = prior.noise**2 * sample.noise_variance(neighbours)
    recipe = prior.recipe
    y = sample.y[sample.heard]
    breadth = min(len(sample.inputs), 2)  # two or more inputs need more neighbours

    def run(chosen: Ints, extra: int) -> tuple[Shapes, Starts]:
        """The EM at the chosen queries, from a start that takes in more neighbours the larger `extra` is."""
        n_level_rows = recipe.level_rows + 2 * (breadth - 1 + extra)
        n_width_rows = (recipe.width_rows + extra) * breadth
        near = y[neighbours[chosen, :n_level_rows]]
        level = np.median(near, axis=1)
        spread = (MAD_TO_SD * np.median(abs(near - level[:, None]), axis=1)) ** 2
        reach = distances[chosen, :n_width_rows][:, -1]
        width = np.maximum(reach / np.sqrt(breadth), 1e-3)
        starts = Starts(queries=queries[chosen], noise=noise[chosen], width=width, level=level, spread=spread)
        return engine(sample.data, starts, prior, Trace.empty()), starts

    # Start narrow: a wide kernel would reject a peak as outliers.
    shapes, starts = run(np.arange(len(queries)), extra=0)
    # A model that rests on a handful of rows may have locked on to outliers: try those again, wider.
    doubtful = np.flatnonzero(shapes.support < recipe.restart_support * (1 + breadth))
    if len(doubtful) and engine is em.shape_kernels:
        again, restarts = run(doubtful, extra=2)
        better = again.support > shapes.support[doubtful] + 1e-6
        for kept, retried in zip((*shapes, *starts), (*again, *restarts), strict=True):  # field by field
            kept[doubtful[better]] = retried[better]
    return shapes, starts
