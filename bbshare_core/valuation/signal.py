"""Whether a party's scores carry any information about the classes.

Only the order in which a party ranks the cases for each class counts. Votes would mislead: where
one class is rare, a good model may vote for the common class on every case.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.measures import AUC
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scoring import Score, score_of

MIN_CASES = 20  # no check is reliable on fewer cases, labelled or not
MIN_CASES_TO_COMPARE = 200  # to say that a party is unrelated to the others
_SAMPLE_VALUES = 60_000  # per party
_SAME, _NEARLY_SAME = 1e-6, 0.01  # ranges of a probability over the cases
_NOISE_PASSES = 0.002  # how often noise passes each of the two tests for information
_COMPARED_CLASSES = 10
# The labels show no skill if the whole interval of the AUC is below this. A party that is related
# to the others may have a weak model, so it takes more.
_USEFUL_AUC, _USEFUL_AUC_IF_RELATED = 0.6, 0.55


@dataclass(frozen=True)
class NoSignal:
    """What shows that a party's scores carry no information."""

    party: int
    evidence: Literal["same", "nearly same", "labels", "others"]
    auc: Score | None = None  # on the labelled cases, if they define it


def parties_without_skill(predictions: Predictions) -> tuple[int, ...]:
    """Return the positions of the parties that are constant, or are shown to have no skill."""
    return tuple(finding.party for finding in without_signal(predictions))


@cached_by_digest(64)
def without_signal(predictions: Predictions) -> tuple[NoSignal, ...]:
    """Return the parties whose scores are shown to say nothing. A party in doubt is left out.

    A few labels of a rare class cannot tell a weak model from noise. The unlabelled cases can: real
    models react to the same cases, whereas noise is unrelated to every other party.
    """
    if predictions.cases < MIN_CASES:
        return ()
    cases = case_sample(np.arange(predictions.cases), len(predictions.classes))
    known = case_sample(np.flatnonzero(predictions.labelled), len(predictions.classes))
    unrelated, others_related = _relations(
        (table[cases] for table in predictions.probabilities), predictions.answered[:, cases]
    )
    found = []
    for party, table in enumerate(predictions.probabilities):
        if (answered := predictions.answered[party]).sum() < MIN_CASES:
            continue
        spread = _spread(table[answered] if predictions.is_partial else table)
        if spread < _SAME:
            found.append(NoSignal(party, "same"))
            continue
        own = labelled_cases(predictions, known[answered[known]])
        labels, auc, evidence = own.labels, None, 0.0
        varied_labels = len(labels) - np.bincount(labels).max(initial=0) >= MIN_CASES
        if len(labels) >= MIN_CASES and np.ptp(labels):
            evidence = _label_evidence(_ranks(table[own.cases]), labels)
            if evidence > _limit(1):
                continue
            auc = score_of(AUC, table[own.cases], labels, own.weights)
        useful = _USEFUL_AUC if unrelated[party] else _USEFUL_AUC_IF_RELATED
        if unrelated[party] and spread < _NEARLY_SAME and len(cases) >= MIN_CASES_TO_COMPARE:
            found.append(NoSignal(party, "nearly same", auc))
        elif auc and auc.high < useful and (varied_labels or evidence < -_limit(1)):
            found.append(NoSignal(party, "labels", auc))
        elif unrelated[party] and others_related:
            found.append(NoSignal(party, "others", auc))
    return tuple(found)


def case_sample(cases: Ints, classes: int, most: int = _SAMPLE_VALUES) -> Ints:
    """Return `cases`, or a seeded sample of them if there are more than a check needs."""
    size = min(most, max(2 * MIN_CASES_TO_COMPARE, _SAMPLE_VALUES // classes))
    return cases if len(cases) <= size else np.random.default_rng(0).choice(cases, size, False)


def _spread(table: Floats) -> float:
    """Return the widest range of a class's probability. It is exact only below `_NEARLY_SAME`."""
    at_the_top = float(np.ptp(table[:MIN_CASES_TO_COMPARE], axis=0).max())
    return at_the_top if at_the_top >= _NEARLY_SAME else float(np.ptp(table, axis=0).max())


def _ranks(table: Floats) -> Floats:
    """Return each case's rank for each class, centred on 0, with ties averaged."""
    columns, cases = np.ascontiguousarray(table.T), len(table)
    order = np.argsort(columns, axis=1)
    is_new = np.diff(np.take_along_axis(columns, order, axis=1), prepend=-np.inf) != 0
    starts = np.flatnonzero(is_new)  # of the runs of equal values, through all columns
    counts = np.diff(starts, append=table.size)
    ranks = np.empty(table.shape)
    in_order = np.repeat(starts % cases + (counts - cases) / 2, counts).reshape(columns.shape)
    np.put_along_axis(ranks.T, order, in_order, axis=1)
    return ranks


def _label_evidence(ranks: Floats, labels: Ints) -> float:
    """Return by how many standard errors the true classes rank higher than shuffled ones would."""
    rates = np.bincount(labels, minlength=ranks.shape[1]) / len(labels)
    variance = (ranks**2 @ rates - (ranks @ rates) ** 2).sum()
    return float(ranks[np.arange(len(labels)), labels].sum() / np.sqrt(max(variance, _SAME)))


def _relations(tables: Iterable[Floats], answered: Bools) -> tuple[Bools, bool]:
    """Return which parties are unrelated to all others, and whether some are clearly related.

    Any rank correlation counts, also a negative one or one between different classes: specialists
    disagree, but they still react to the same cases. A party that shares only a few of the
    cases with any other is not called unrelated.
    """
    scores = np.array([_answered_ranks(*each) for each in zip(tables, answered, strict=True)])
    parties, width, cases = scores.shape
    scores = scores.reshape(parties * width, cases)
    scores /= np.maximum(np.linalg.norm(scores, axis=1, keepdims=True), _SAME)
    strongest = np.abs(scores @ scores.T).reshape(parties, width, parties, width).max(axis=(1, 3))
    shared = answered.astype(np.float64) @ answered.T
    own = shared.diagonal().copy()
    np.fill_diagonal(shared, 0)
    strongest *= np.sqrt(np.outer(own, own) / np.maximum(shared, 1))  # now in standard errors
    np.fill_diagonal(strongest, 0)
    limit = _limit(2 * (parties - 1) * width**2)
    clearly = cases >= MIN_CASES_TO_COMPARE and strongest.max() > 2 * limit
    comparable = shared.max(axis=1) >= min(cases, MIN_CASES_TO_COMPARE)
    return comparable & (strongest.max(axis=1) < limit), bool(clearly)


def _answered_ranks(table: Floats, answered: Bools) -> Floats:
    """Return a party's ranks for its liveliest classes, and 0 in its gaps: (classes, cases)."""
    classes = _liveliest_classes(table)
    ranks = np.zeros((len(classes), len(table)))
    ranks[:, answered] = _ranks(table[np.ix_(answered, classes)]).T
    return ranks


def _liveliest_classes(table: Floats) -> Ints:
    """Return the classes whose probabilities vary most. Of two classes, one says everything."""
    return np.argsort(-table.std(axis=0))[: 1 if table.shape[1] == 2 else _COMPARED_CLASSES]


def _limit(tries: int) -> float:
    """Return the standard errors that noise seldom exceeds in any of this many tests."""
    return -NormalDist().inv_cdf(_NOISE_PASSES / tries)
