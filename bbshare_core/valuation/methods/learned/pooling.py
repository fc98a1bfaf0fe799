"""Pooling the base models: q is the product of their estimates, each raised to an exponent.

The exponents are fitted to the labels twice: for all six models, and for the two that use no
labels. The two fits are averaged by their posterior probability, using Laplace's approximation. So
q stays close to the plain mean unless cross-validation shows that the other models do better.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.valuation.votes import on_label, sigmoid, softmax

# The prior means of the exponents, in the order of the base models.
_LABEL_FREE_PRIOR = np.array([0.9, 0.1])
_FULL_PRIOR = np.array([0.2, 0.1, 0.1, 0.1, 0.15, 0.5])
# The prior is tighter on the exponents' proportions than on their common scale.
_VARIANCE, _SCALE_VARIANCE = 0.1, 1.0
_LABELS_FOR_EVEN_ODDS = 60  # the number of labels at which both fits are equally likely a priori


@dataclass(frozen=True, eq=False)
class _ExponentFit:
    exponents: Floats  # (models,)
    held_out: Floats  # (labels, models): the exponents without each label
    score: float  # the log marginal likelihood of all labels
    held_out_scores: Floats  # (labels,): the same without each label


def fit_exponents(evidence: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Return the exponents (models,), and the exponents without each label (labels, models).

    `evidence` (labels, classes, models) holds the base models' cross-validated log-probabilities.
    """
    unused = len(_FULL_PRIOR) - len(_LABEL_FREE_PRIOR)
    if len(np.unique(labels)) == 1:  # always predicting that class would look perfect
        exponents = np.pad(_LABEL_FREE_PRIOR, (0, unused))
        return exponents, np.tile(exponents, (len(labels), 1))
    plain = _fit(evidence[..., : len(_LABEL_FREE_PRIOR)], labels, _LABEL_FREE_PRIOR)
    full = _fit(evidence, labels, _FULL_PRIOR)
    log_odds = np.log(len(labels) / _LABELS_FOR_EVEN_ODDS)
    chance = sigmoid(log_odds + full.score - plain.score)
    chances = sigmoid(log_odds + full.held_out_scores - plain.held_out_scores)[:, None]
    return (
        chance * full.exponents + (1 - chance) * np.pad(plain.exponents, (0, unused)),
        chances * full.held_out + (1 - chances) * np.pad(plain.held_out, ((0, 0), (0, unused))),
    )


def pool(evidence: Floats, exponents: Floats) -> Floats:
    """Return q (cases, classes). `exponents` is (models,), or has one row per case."""
    return softmax((evidence @ exponents[..., None])[..., 0])


def _fit(evidence: Floats, labels: Ints, prior: Floats) -> _ExponentFit:
    """Minimise the convex loss by Newton's method.

    The fit without one label is approximated by a single Newton step from the full fit.
    """
    covariance = _VARIANCE * np.eye(len(prior)) + _SCALE_VARIANCE * np.outer(prior, prior)
    precision = np.linalg.inv(covariance)

    def log_losses(exponents: Floats) -> Floats:
        return -np.log(on_label(pool(evidence, exponents), labels) + 1e-300)

    def loss(exponents: Floats) -> float:
        shift = exponents - prior
        return float(log_losses(exponents).sum() + shift @ precision @ shift / 2)

    exponents = prior
    for _ in range(50):
        pooled = pool(evidence, exponents)
        expected = np.einsum("ck,cko->co", pooled, evidence)
        spread = (evidence - expected[:, None]) * np.sqrt(pooled)[..., None]
        hessian = np.tensordot(spread, spread, ((0, 1), (0, 1))) + precision
        gradients = expected - evidence[np.arange(len(labels)), labels]
        step = np.linalg.solve(hessian, gradients.sum(axis=0) + precision @ (exponents - prior))
        if np.abs(step).max() < 1e-12:
            break
        before = loss(exponents)
        while loss(exponents - step) > before + 1e-6:
            step /= 2
        exponents = exponents - step
    held_out = exponents + np.linalg.solve(hessian, gradients.T).T
    score = -loss(exponents) - np.log(np.linalg.det(hessian) / np.linalg.det(precision)) / 2
    return _ExponentFit(exponents, held_out, score, score + log_losses(held_out))
