"""Invert many small covariance matrices at once."""

import numpy as np

from fieldsex.methods.readings import Floats

_MOST_ROWS, _FEWEST_MATRICES = 10, 120  # larger or fewer matrices are quicker in LAPACK


def invert_covariances(matrices: Floats) -> Floats:
    """Return the inverses of positive definite matrices (..., n, n)."""
    return _eliminate(matrices)[0] if _are_small_and_many(matrices) else np.asarray(np.linalg.inv(matrices), float)


def invert_with_log_determinants(matrices: Floats) -> tuple[Floats, Floats]:
    """Return the inverses of positive definite matrices (..., n, n), and the logs of the matrices' determinants."""
    if _are_small_and_many(matrices):
        return _eliminate(matrices)
    return np.asarray(np.linalg.inv(matrices), float), np.linalg.slogdet(matrices)[1]


def solve_covariances(matrices: Floats, vectors: Floats) -> Floats:
    """Return the inverse of each positive definite matrix (..., n, n) times its vectors (..., n, m)."""
    if _are_small_and_many(matrices):
        return _eliminate(matrices)[0] @ vectors
    return np.asarray(np.linalg.solve(matrices, vectors), float)


def _are_small_and_many(matrices: Floats) -> bool:
    n = matrices.shape[-1]
    return 0 < n <= _MOST_ROWS and matrices.size >= _FEWEST_MATRICES * n * n


def _eliminate(matrices: Floats) -> tuple[Floats, Floats]:
    """Gauss-Jordan elimination on all the matrices together. Positive definite ones need no exchange of rows.

    numpy calls LAPACK once for each matrix, which for small ones costs several times the arithmetic.
    """
    n = matrices.shape[-1]
    cells = matrices.reshape(-1, n * n).T.copy().reshape(n, n, -1)
    pivots = np.empty(cells.shape[1:])
    for step in range(n):
        pivots[step], column = cells[step, step], cells[:, step].copy()
        cells[:, step], cells[step, step], column[step] = 0, 1, 0
        cells[step] /= pivots[step]
        cells -= column[:, None] * cells[step]
    inverses = np.ascontiguousarray(cells.reshape(n * n, -1).T).reshape(matrices.shape)
    return inverses, np.log(pivots).sum(axis=0).reshape(matrices.shape[:-2])
