"""q(y | x): what the parties' predictions say about each case's class.

q is a product of six opinions, each raised to a power. The powers are fitted to the labels on
cross-validated opinions, so an opinion that does not beat the plain mean gets no say. With few
labels a class they stay near a prior that favours the mean.
"""

from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, Ints, read_only
from bbshare_core.sharing.learned_features import describe, fit_lens, softmax
from bbshare_core.sharing.learned_opinions import fit_advisers, smooth
from bbshare_core.sharing.learned_panel import choose_panel
from bbshare_core.sharing.predictions import Predictions
from bbshare_core.sharing.votes import on_label

# The powers expected before any label is seen, and with plenty; in the order of the opinions.
_WITHOUT_LABELS = np.array([0.8, 0.2, 0.0, 0.0, 0.0, 0.0])
_WITH_LABELS = np.array([0.15, 0.1, 0.1, 0.1, 0.2, 0.35])
_HALF_WAY = 2  # labels a class
_PRIOR_PRECISION = 5.0
_DOUBT = 0.03  # the probability added to each opinion, so that none can veto a class
_CACHE_BYTES = 500_000_000


@cached(
    LRUCache(_CACHE_BYTES, getsizeof=lambda beliefs: beliefs.nbytes),
    key=lambda predictions: predictions.digest,
    lock=Lock(),
)
def estimate_beliefs(predictions: Predictions) -> Floats:
    """(cases, classes). A labelled case's row is estimated without its own label."""
    probabilities = predictions.probabilities
    panel = choose_panel(predictions)
    known, labels = np.arange(len(panel.labels)), panel.labels
    lens = fit_lens(probabilities[:, panel.cases])
    features = describe(lens, probabilities[:, panel.cases])
    smoothed = smooth(features)

    advisers = fit_advisers(features, smoothed, known, labels)
    evidence = _evidence(advisers.opinions(features))
    for fold in np.unique(panel.folds):
        held = panel.folds == fold
        others = fit_advisers(features, smoothed, known[~held], labels[~held])
        evidence[known[held]] = _evidence(others.opinions(features.of(known[held])))
    powers, held_out_powers = _fit_powers(evidence[known], labels)

    beliefs = np.empty(probabilities.shape[1:])
    beliefs[panel.cases] = softmax(evidence @ powers)
    beliefs[panel.cases[known]] = softmax(np.einsum("cko,co->ck", evidence[known], held_out_powers))
    rest = np.setdiff1d(np.arange(predictions.cases), panel.cases)
    for start in range(0, len(rest), len(panel.cases)):
        cases = rest[start : start + len(panel.cases)]
        opinions = advisers.opinions(describe(lens, probabilities[:, cases]))
        beliefs[cases] = softmax(_evidence(opinions) @ powers)
    return read_only(beliefs)


def _evidence(opinions: Floats) -> Floats:
    return np.log(opinions + _DOUBT / opinions.shape[1])


def _fit_powers(evidence: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """The most probable powers (opinions,), and those without each label (labels, opinions).

    The loss is convex, and Newton's method finds its minimum; one more step from there takes each
    label out again.
    """
    count, classes, opinions = evidence.shape
    if len(np.unique(labels)) == 1:  # always naming that class would look perfect
        return _WITHOUT_LABELS, np.tile(_WITHOUT_LABELS, (count, 1))
    prior = _WITHOUT_LABELS + (_WITH_LABELS - _WITHOUT_LABELS) * count / (
        count + _HALF_WAY * classes
    )
    for_label = evidence[np.arange(count), labels]

    def loss(powers: Floats) -> float:
        surprise = -np.log(on_label(softmax(evidence @ powers), labels) + 1e-300).sum()
        return float(surprise + _PRIOR_PRECISION * ((powers - prior) ** 2).sum() / 2)

    powers = prior
    for _ in range(50):
        beliefs = softmax(evidence @ powers)
        expected = np.einsum("ck,cko->co", beliefs, evidence)
        spread = ((evidence - expected[:, None]) * np.sqrt(beliefs)[..., None]).reshape(
            -1, opinions
        )
        inverse = np.linalg.inv(spread.T @ spread + _PRIOR_PRECISION * np.eye(opinions))
        gradients = expected - for_label
        step = inverse @ (gradients.sum(axis=0) + _PRIOR_PRECISION * (powers - prior))
        if np.abs(step).max() < 1e-12:
            break
        before = loss(powers)
        while loss(powers - step) > before + 1e-6:
            step /= 2
        powers = powers - step
    return powers, powers + gradients @ inverse
