"""The expensive part of an audit: the shares recomputed with a party cheating, joining or absent.

Nothing here depends on the price or the payments, so moving a slider repeats none of it.
"""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.assurance.gaming import TRICKS, with_entrant
from bbshare_core.assurance.newcomers import NEWCOMERS
from bbshare_core.assurance.quality import Quality, quality
from bbshare_core.progress import Progress
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.ensemble import Ensemble, weigh
from bbshare_core.valuation.measures import MEASURES
from bbshare_core.valuation.methods.choice import Method, default_method
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scoring import lead_interval

MAX_AUDITED_PROBABILITIES = 3_000_000  # a larger deal is audited on a sample of its cases
_MIN_CASES = 200

# The shares of all entrants, by the names of the method and of the trick or the newcomer.
TrickShares = Mapping[tuple[str, str], Floats]
# An ensemble's score without a party, and the 95% margin of the change.
ScoreWithout = tuple[Quality | None, float]


@cached_by_digest(4)
def audit_sample(predictions: Predictions, min_labels: int = 0) -> Predictions:
    """Return the predictions on all cases, or on a seeded sample if the deal is too large.

    Labelled cases are scarce, so they are taken first, up to half of the sample. It grows to hold
    `min_labels` of them.
    """
    size = MAX_AUDITED_PROBABILITIES // predictions.probabilities[:, 0].size
    size = max(size, _MIN_CASES, 2 * min_labels)
    if predictions.cases <= size:
        return predictions
    order = np.random.default_rng(0).permutation(predictions.cases)
    known = order[predictions.labelled[order]][: size // 2]
    kept = np.sort(np.concatenate([known, order[~np.isin(order, known)][: size - len(known)]]))
    return predictions.on_cases(kept)


@cached_by_digest(1_000)
def trick_shares(
    predictions: Predictions, methods: tuple[Method, ...], party: int, progress: Progress
) -> TrickShares:
    """Return the shares under each of `methods` when one party tries each trick."""
    trials = {name: partial(trick, predictions, party) for name, trick in TRICKS.items()}
    return _shares(trials, methods, progress)


@cached_by_digest(64)
def newcomer_shares(
    predictions: Predictions, methods: tuple[Method, ...], progress: Progress
) -> TrickShares:
    """Return the shares under each of `methods` when each kind of party with no model joins."""

    def joined(kind: str) -> Predictions:
        return with_entrant(predictions, kind, NEWCOMERS[kind](predictions))

    return _shares({kind: partial(joined, kind) for kind in NEWCOMERS}, methods, progress)


@cached_by_digest(1_000)
def result_without(ensemble: Ensemble, party: int) -> tuple[Floats, Mapping[str, ScoreWithout]]:
    """Return the others' shares when `party` leaves, and their ensemble's score by measure.

    Cases that only this party answered leave with it, and so may labels that the method needs.
    """
    others = ensemble.predictions.of_parties(np.delete(np.arange(len(ensemble.shares)), party))
    kept, rest = others.answered.any(axis=0), others.answered_cases()
    lacking = ensemble.method.definition.lacks(rest)
    without = weigh(rest, default_method(rest) if lacking else ensemble.method)
    scores = {}
    for name, measure in MEASURES.items():
        margin = np.nan
        if scored := quality(without, measure):
            paired = without.case_scores(measure), ensemble.case_scores(measure)[kept]
            _, margin = lead_interval(measure, *paired)
        scores[name] = scored, margin
    return without.shares, scores


def _shares(
    trials: Mapping[str, Callable[[], Predictions]], methods: tuple[Method, ...], progress: Progress
) -> TrickShares:
    shares = {}
    for name, make in trials.items():
        sent = make()
        for method in methods:
            # Unlike `weigh`, this lets an entrant take the deal past the method's limit of size.
            shares[method.name, name] = method.definition.combine(sent, method.settings).shares
            progress(len(shares) / len(trials) / len(methods))
    return shares
