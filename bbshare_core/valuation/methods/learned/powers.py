"""How much say each opinion gets: q is their product, each raised to a power.

The powers are fitted to the labels twice: for all six opinions, and for the two that use no label.
The two fits are averaged by their posterior probability (Laplace's approximation). So q falls back
to the plain mean unless cross-validation shows that the labels teach something more.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.valuation.methods.learned.features import softmax
from bbshare_core.valuation.votes import on_label

# The powers expected before the fit, in the order of the opinions.
_LABEL_FREE = np.array([0.9, 0.1])
_ALL = np.array([0.2, 0.1, 0.1, 0.1, 0.15, 0.5])
# Their proportions are expected to hold more closely than their common scale.
_VARIANCE, _SCALE_VARIANCE = 0.1, 1.0
_EVEN_ODDS = 60  # the number of labels at which both fits are equally likely beforehand


@dataclass(frozen=True, eq=False)
class _Fit:
    powers: Floats  # (opinions,)
    held_out: Floats  # (labels, opinions): the powers without each label
    support: float  # the log-probability of all labels
    held_out_support: Floats  # (labels,): that of all labels but one


def fit_powers(evidence: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """The powers (opinions,), and those without each label (labels, opinions).

    `evidence` (labels, classes, opinions) holds the logarithms of cross-validated opinions.
    """
    unused = len(_ALL) - len(_LABEL_FREE)
    if len(np.unique(labels)) == 1:  # always naming that class would look perfect
        powers = np.pad(_LABEL_FREE, (0, unused))
        return powers, np.tile(powers, (len(labels), 1))
    plain = _fit(evidence[..., : len(_LABEL_FREE)], labels, _LABEL_FREE)
    full = _fit(evidence, labels, _ALL)
    log_odds = np.log(len(labels) / _EVEN_ODDS)
    chance = _logistic(log_odds + full.support - plain.support)
    chances = _logistic(log_odds + full.held_out_support - plain.held_out_support)[:, None]
    return (
        chance * full.powers + (1 - chance) * np.pad(plain.powers, (0, unused)),
        chances * full.held_out + (1 - chances) * np.pad(plain.held_out, ((0, 0), (0, unused))),
    )


def beliefs_under(evidence: Floats, powers: Floats) -> Floats:
    """q (cases, classes), from one row of `powers` or from one a case."""
    return softmax((evidence @ powers[..., None])[..., 0])


def _fit(evidence: Floats, labels: Ints, prior: Floats) -> _Fit:
    """The loss is convex, and Newton's method finds its minimum; one step back drops a label."""
    precision = np.linalg.inv(
        _VARIANCE * np.eye(len(prior)) + _SCALE_VARIANCE * np.outer(prior, prior)
    )

    def surprises(powers: Floats) -> Floats:
        return -np.log(on_label(beliefs_under(evidence, powers), labels) + 1e-300)

    def loss(powers: Floats) -> float:
        return float(surprises(powers).sum() + (powers - prior) @ precision @ (powers - prior) / 2)

    powers = prior
    for _ in range(50):
        beliefs = beliefs_under(evidence, powers)
        expected = np.einsum("ck,cko->co", beliefs, evidence)
        spread = (evidence - expected[:, None]) * np.sqrt(beliefs)[..., None]
        curvature = np.tensordot(spread, spread, ((0, 1), (0, 1))) + precision
        gradients = expected - evidence[np.arange(len(labels)), labels]
        step = np.linalg.solve(curvature, gradients.sum(axis=0) + precision @ (powers - prior))
        if np.abs(step).max() < 1e-12:
            break
        before = loss(powers)
        while loss(powers - step) > before + 1e-6:
            step /= 2
        powers = powers - step
    held_out = powers + np.linalg.solve(curvature, gradients.T).T
    support = -loss(powers) - np.log(np.linalg.det(curvature) / np.linalg.det(precision)) / 2
    return _Fit(powers, held_out, support, support + surprises(held_out))


def _logistic(log_odds: Floats) -> Floats:
    chance: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return chance
