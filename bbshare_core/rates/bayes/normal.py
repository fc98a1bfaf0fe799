"""Normal beliefs about the parameters, and the information gained between two of them.

KL(N(μ, L⁻¹) ‖ N(μ0, L0⁻¹))
    = ½ [trace(L⁻¹ L0) + (μ − μ0)' L0 (μ − μ0) − k + logdet L − logdet L0]
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.matrices import (
    beyond_precision,
    is_singular,
    log_determinants,
    symmetric_matrix,
)


@dataclass(frozen=True, eq=False)
class Normal:
    """A multivariate normal distribution, or a stack of them."""

    mean: Floats  # (..., k)
    precision: Floats  # (..., k, k)

    @cached_property
    def covariance(self) -> Floats:
        """The inverse (..., k, k) of the precision."""
        try:
            return np.asarray(np.linalg.inv(self.precision), dtype=np.float64)
        except np.linalg.LinAlgError as error:
            raise beyond_precision() from error

    def __getitem__(self, position: int) -> "Normal":
        return Normal(self.mean[position], self.precision[position])


def standard_prior(parameters: int) -> Normal:
    """Return the standard normal distribution over this many parameters."""
    return Normal(np.zeros(parameters), np.eye(parameters))


def make_prior(mean: object, covariance: object, place: str = "prior") -> Normal:
    """Return a user's prior after checking it. A `mean` of None is zero."""
    matrix = symmetric_matrix(covariance, f"{place}, covariance")
    if is_singular(matrix) or np.diag(matrix).min() < 1e-100:
        raise InputError(
            place,
            "its covariance is not positive definite, so it describes no distribution.",
            "Make every variance above 0, and move the correlations towards 0.",
        )
    try:
        centre = np.array(np.zeros(len(matrix)) if mean is None else mean, np.float64, ndmin=1)
    except (TypeError, ValueError, OverflowError):
        centre = np.empty(0)
    if centre.shape != (len(matrix),) or not (abs(centre) < 1e50).all():
        raise InputError(
            f"{place}, mean",
            f"it is not a list of {len(matrix)} numbers.",
            "Give one per parameter.",
        )
    return Normal(centre, np.asarray(np.linalg.inv(matrix), dtype=np.float64))


def information_gain(posterior: Normal, prior: Normal) -> Floats:
    """Return KL(posterior ‖ prior) in nats, for each posterior of a stack."""
    narrowing = log_determinants(posterior.precision) - log_determinants(prior.precision)
    spread = np.einsum("...ij,ji->...", posterior.covariance, prior.precision)
    move = posterior.mean - prior.mean
    distance = ((move @ prior.precision) * move).sum(axis=-1)
    gain: Floats = (spread + distance - len(prior.mean) + narrowing) / 2
    return gain
