"""Sparse matrices as the kernels take them: with unsigned indices, which numba need not check for wrapping round."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from model.arrays import Floats

Indices = NDArray[np.uint32]
NEGLIGIBLE = 1e-30  # smaller chances and multipliers are dropped, which keeps denormal numbers out


class Rows(NamedTuple):
    starts: Indices
    columns: Indices
    values: Floats

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> Self:
        return cls(matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data)


class Graph(NamedTuple):
    """Which states are at most a step apart, either way. Every policy's matrix fits in these places."""

    links: sparse.csr_array
    starts: Indices
    columns: Indices
    diagonal: Indices  # the place of each (i, i)
    mirror: Indices  # for the place of each (i, j), that of (j, i)

    @classmethod
    def of(cls, transitions: sparse.csr_array) -> Self:
        size = transitions.shape[1]
        by_state = transitions.indptr[:: transitions.shape[0] // size].copy()
        steps = sparse.csr_array((np.ones(transitions.nnz, bool), transitions.indices.copy(), by_state), (size, size))
        steps.sum_duplicates()
        links = (steps + steps.T + sparse.eye_array(size, dtype=bool)).tocsr()
        places = sparse.csr_array((np.arange(links.nnz), links.indices, links.indptr), links.shape)
        parts = links.indptr, links.indices, places.diagonal(), places.tocsc().data
        return cls(links, *(part.astype(np.uint32) for part in parts))
