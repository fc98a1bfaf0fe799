"""Laplace's approximation to the posterior of a logistic regression, for many coalitions at once.

The mode is found by damped Newton steps, and the precision there is L0 + X' diag(p(1 − p)) X.
The prior keeps the mode finite when a coalition's classes are separable.
"""

from collections.abc import Sequence

import numpy as np

from bbshare_core.arrays import Bools, Floats, blocks
from bbshare_core.rates.bayes.matrices import beyond_precision
from bbshare_core.rates.bayes.normal import Normal
from bbshare_core.rates.bayes.samples import PartySample

_STEPS = 300
_BLOCK = 100_000  # coalitions × rows handled at a time, so that they stay in the cache


def laplace(samples: Sequence[PartySample], prior: Normal, members: Bools, start: Floats) -> Normal:
    """Return the posterior of each coalition in `members` (coalitions, parties).

    The search for every mode begins at `start` (k,).
    """
    modes = np.tile(start, (len(members), 1))
    loss, gradient, precision = _expansion(samples, prior, members, modes)
    damping = np.ones(len(members))
    for _ in range(_STEPS):
        step = -np.einsum("cij,cj->ci", Normal(modes, precision).covariance, gradient)
        todo = np.flatnonzero(-(step * gradient).sum(axis=1) > 1e-16)
        if not len(todo):
            return Normal(modes, precision)
        trial = modes[todo] + damping[todo, None] * step[todo]
        at_trial = _expansion(samples, prior, members[todo], trial)
        better = at_trial[0] <= loss[todo] + 1e-12 * (1 + loss[todo])
        moved = todo[better]
        modes[moved] = trial[better]
        loss[moved], gradient[moved], precision[moved] = (part[better] for part in at_trial)
        damping[todo] = np.where(better, np.minimum(4 * damping[todo], 1), damping[todo] / 4)
    raise beyond_precision()


def _expansion(
    samples: Sequence[PartySample], prior: Normal, members: Bools, points: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the negative log posterior, its gradient and its Hessian at each coalition's point."""
    gradient = (points - prior.mean) @ prior.precision
    loss = (gradient * (points - prior.mean)).sum(axis=1) / 2
    hessian = np.tile(prior.precision, (len(points), 1, 1))
    for sample, inside in zip(samples, members.T, strict=True):
        if inside.any():
            terms = _party_terms(sample, points[inside])
            for total, term in zip((loss, gradient, hessian), terms, strict=True):
                total[inside] += term
    return loss, gradient, hessian


def _party_terms(sample: PartySample, points: Floats) -> tuple[Floats, Floats, Floats]:
    count, k = points.shape
    loss, gradient, hessian = np.zeros(count), np.zeros((count, k)), np.zeros((count, k * k))
    signed = sample.x * (1 - 2 * sample.y)[:, None]  # a row's loss is softplus(signed · θ)
    for rows in blocks(len(sample), min(_BLOCK // count + 1, 2_000)):
        x = signed[rows]
        logits = points @ x.T
        odds = np.exp(-np.abs(logits))
        likelier = 1 / (1 + odds)
        loss += (np.maximum(logits, 0) + np.log1p(odds)).sum(axis=1)
        gradient += (np.where(logits > 0, 1, odds) * likelier) @ x
        hessian += (odds * likelier**2) @ (x[:, :, None] * x[:, None, :]).reshape(len(x), -1)
    return loss, gradient, hessian.reshape(count, k, k)
