"""Sparse matrices as the kernels take them: with unsigned indices, which numba need not check for wrapping round."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from model.arrays import Floats

Indices = NDArray[np.uint32]
NEGLIGIBLE = 1e-30  # smaller chances and multipliers are dropped, which keeps denormal numbers out


class Rows(NamedTuple):
    """A sparse matrix by rows: row i has the `columns` and `values` from starts[i] up to starts[i + 1]."""

    starts: Indices
    columns: Indices
    values: Floats

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> Self:
        """The matrix's own arrays, with the indices made unsigned."""
        return cls(matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data)


class Graph(NamedTuple):
    """Which states are at most a step apart, either way. Every policy's matrix is 0 everywhere else.

    A *place* is the index of an entry of `links`, whose row starts and columns are `starts` and `columns`.
    """

    links: sparse.csr_array
    starts: Indices
    columns: Indices
    diagonal: Indices  # the place of each (i, i)
    mirror: Indices  # for the place of each (i, j), that of (j, i)

    @classmethod
    def of(cls, transitions: sparse.csr_array) -> Self:
        """From an MDP's (S * A, S) transitions."""
        size = transitions.shape[1]
        n_actions = transitions.shape[0] // size
        by_state = transitions.indptr[::n_actions].copy()  # joins the rows of each state's actions
        steps = sparse.csr_array((np.ones(transitions.nnz, bool), transitions.indices.copy(), by_state), (size, size))
        steps.sum_duplicates()
        links = (steps + steps.T + sparse.eye_array(size, dtype=bool)).tocsr()
        places = sparse.csr_array((np.arange(links.nnz), links.indices, links.indptr), links.shape)
        return cls(
            links=links,
            starts=links.indptr.astype(np.uint32),
            columns=links.indices.astype(np.uint32),
            diagonal=places.diagonal().astype(np.uint32),
            mirror=places.tocsc().data.astype(np.uint32),
        )
