"""The expensive part of an audit: the shares recomputed with a party cheating, joining or absent.

Nothing here depends on the price or the payments, so moving a slider repeats none of it.
"""

from collections.abc import Mapping

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.assurance.gaming import TRICKS, with_entrant
from bbshare_core.assurance.newcomers import NEWCOMERS
from bbshare_core.assurance.quality import Quality, quality
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.ensemble import Ensemble, weigh
from bbshare_core.valuation.measures import MEASURES
from bbshare_core.valuation.methods.choice import Method, default_method
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scoring import lead_interval

MAX_AUDITED_PROBABILITIES = 3_000_000  # a larger deal is audited on a sample of its cases
FULLY_TESTED = 10  # parties; with more, that limit falls in proportion, which bounds the time
_MIN_CASES = 200

SharesByMethod = Mapping[str, Floats]  # the shares of all entrants, by the method's name
# An ensemble's score without a party, and the 95% margin of the change.
ScoreWithout = tuple[Quality | None, float]


@cached_by_digest(4)
def audit_sample(predictions: Predictions, min_labels: int = 0, tested: int = 1) -> Predictions:
    """Return the predictions on all cases, or on a seeded sample if the deal is too large.

    Labelled cases are scarce, so they are taken first, up to half of the sample. It grows to hold
    `min_labels` of them. `tested` is the number of parties that will try cheating on it.
    """
    most = MAX_AUDITED_PROBABILITIES * FULLY_TESTED // max(tested, FULLY_TESTED)
    size = most // predictions.probabilities[:, 0].size
    size = max(size, _MIN_CASES, 2 * min_labels)
    if predictions.cases <= size:
        return predictions
    order = np.random.default_rng(0).permutation(predictions.cases)
    known = order[predictions.labelled[order]][: size // 2]
    kept = np.sort(np.concatenate([known, order[~np.isin(order, known)][: size - len(known)]]))
    return predictions.on_cases(kept)


@cached_by_digest(4_000)
def trick_shares(
    predictions: Predictions, methods: tuple[Method, ...], party: int, trick: str
) -> SharesByMethod:
    """Return the shares under each of `methods` when one party uses one of the `TRICKS`."""
    return _shares(TRICKS[trick](predictions, party), methods)


@cached_by_digest(200)
def newcomer_shares(
    predictions: Predictions, methods: tuple[Method, ...], kind: str
) -> SharesByMethod:
    """Return the shares under each of `methods` when one of the `NEWCOMERS` joins."""
    return _shares(with_entrant(predictions, kind, NEWCOMERS[kind](predictions)), methods)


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


def _shares(sent: Predictions, methods: tuple[Method, ...]) -> SharesByMethod:
    # Unlike `weigh`, this lets an entrant take the deal past the method's limit of size.
    return {each.name: each.definition.shares(sent, each.settings) for each in methods}
