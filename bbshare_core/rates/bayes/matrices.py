"""Checks and operations on stacks of information matrices, one per party or per coalition."""

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.errors import InputError, Remedy
from bbshare_core.shapley import coalitions

MAX_PARTIES = 12  # every coalition is enumerated
MAX_PARAMETERS = 20

_FLAT = 1e-11  # a correlation matrix's eigenvalues below this are rounding error


def check_parties(parties: int, place: str) -> None:
    """Raise an `InputError` about `place` unless this many parties can be valued."""
    if not 2 <= parties <= MAX_PARTIES:
        raise InputError(
            place,
            f"there {'is 1 party' if parties == 1 else f'are {parties:,} parties'}.",
            f"Give 2 to {MAX_PARTIES}: every possible group of them is valued exactly.",
        )


def check_parameters(parameters: int, place: str, *remedies: Remedy) -> None:
    """Raise an `InputError` about `place` unless a model can have this many parameters."""
    if not 1 <= parameters <= MAX_PARAMETERS:
        raise InputError(
            place,
            f"the model would have {parameters:,} parameters.",
            f"Choose features that give it 1 to {MAX_PARAMETERS}.",
            *remedies,
        )


def coalition_sums(terms: Floats) -> Floats:
    """Return the sum (2ⁿ, ...) of the members' `terms` (parties, ...) in each coalition."""
    return np.tensordot(coalitions(len(terms)).astype(np.float64), terms, axes=1)


def log_determinants(matrices: Floats) -> Floats:
    """Return the log determinants (...) of positive definite `matrices` (..., k, k)."""
    try:
        roots = np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError as error:
        raise beyond_precision() from error
    logs: Floats = 2 * np.log(np.diagonal(roots, axis1=-2, axis2=-1)).sum(axis=-1)
    return logs


def beyond_precision() -> InputError:
    """Return the error for a computation that failed because of rounding."""
    return InputError(
        "prior",
        "it is so much wider or narrower than what the data say that rounding error takes over.",
        "Choose standard deviations nearer to the size of the parameters.",
    )


def correlation(matrix: Floats) -> Floats:
    """Return `matrix` (k, k) scaled to a unit diagonal. A row of zeros stays zero."""
    scale = np.sqrt(np.abs(np.diag(matrix)))
    scale[scale == 0] = 1
    scaled: Floats = matrix / np.outer(scale, scale)
    return scaled


def undetermined_parameters(matrix: Floats) -> Bools:
    """Return which parameters (k,) are part of a direction in which `matrix` has no information."""
    values, vectors = np.linalg.eigh(correlation(matrix))
    involved: Bools = (vectors[:, values < _FLAT] ** 2).sum(axis=1) > 1e-8
    return involved


def is_singular(matrix: Floats) -> bool:
    """Return whether `matrix` has a zero or negative eigenvalue, whatever the parameters' units."""
    return bool(undetermined_parameters(matrix).any())


def symmetric_matrix(values: object, place: str) -> Floats:
    """Return a user's `values` as a checked, symmetric matrix. One number is a 1 × 1 matrix."""
    try:
        matrix = np.atleast_2d(np.array(values, dtype=np.float64))
    except (TypeError, ValueError, OverflowError):
        matrix = np.empty(0)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not (abs(matrix) < 1e100).all():
        raise InputError(
            place, "it is not a square matrix of numbers.", "Write rows, as in [[2, 0], [0, 1]]."
        )
    scaled = correlation(matrix)
    if not np.allclose(scaled, scaled.T, rtol=0, atol=1e-6):
        raise InputError(place, "it is not symmetric.", "Make row i equal to column i.")
    return (matrix + matrix.T) / 2


def checked_fisher(values: object, place: str) -> Floats:
    """Return a user's Fisher information (k, k), which must be positive semi-definite."""
    matrix = symmetric_matrix(values, place)
    if np.linalg.eigvalsh(correlation(matrix))[0] < -1e-9:
        raise InputError(
            place,
            "it has a negative eigenvalue, which no Fisher information has.",
            "Check its signs, and give it with more digits if it was rounded.",
        )
    return matrix
