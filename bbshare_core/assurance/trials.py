"""The costly part of an audit: the shares again, with one party cheating or gone.

Nothing here depends on the price or the payments, so moving a slider repeats none of it.
"""

from collections.abc import Mapping
from dataclasses import replace
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, read_only
from bbshare_core.assurance.breakdown import rival_methods
from bbshare_core.assurance.gaming import TRICKS
from bbshare_core.assurance.quality import Quality, quality
from bbshare_core.progress import Progress, ignore_progress
from bbshare_core.valuation.ensemble import Ensemble, weigh
from bbshare_core.valuation.predictions import Predictions

MOST_PROBABILITIES = 3_000_000  # a larger deal is audited on a sample of its cases
_LEAST_CASES = 200

# The shares of all who then enter, by method and trick.
Outcomes = Mapping[tuple[str, str], Floats]


@cached(LRUCache(4), key=lambda predictions: predictions.digest, lock=Lock())
def audited_cases(predictions: Predictions) -> Predictions:
    """All cases, or a seeded sample in which labelled ones, being scarce, may fill half."""
    room = max(_LEAST_CASES, MOST_PROBABILITIES // predictions.probabilities[:, 0].size)
    if predictions.cases <= room:
        return predictions
    order = np.random.default_rng(0).permutation(predictions.cases)
    known = order[predictions.labelled[order]][: room // 2]
    kept = np.sort(np.concatenate([known, order[~np.isin(order, known)][: room - len(known)]]))
    return replace(
        predictions,
        probabilities=read_only(predictions.probabilities.take(kept, axis=1)),
        labels=read_only(predictions.labels[kept]),
        case_ids=tuple(predictions.case_ids[case] for case in kept.tolist()),
    )


def _cheating_key(ensemble: Ensemble, party: int, progress: Progress = ignore_progress) -> object:
    return ensemble.predictions.digest, party, *rival_methods(ensemble)


@cached(LRUCache(1_000), key=_cheating_key, lock=Lock())
def cheating(ensemble: Ensemble, party: int, progress: Progress = ignore_progress) -> Outcomes:
    outcomes = {}
    for done, (name, trick) in enumerate(TRICKS.items(), 1):
        sent = trick(ensemble.predictions, party)
        for method in rival_methods(ensemble):
            outcomes[method.name, name] = weigh(sent, method).shares
        progress(done / len(TRICKS))
    return outcomes


@cached(
    LRUCache(1_000),
    key=lambda ensemble, party: (ensemble.predictions.digest, ensemble.method, party),
    lock=Lock(),
)
def leaving(ensemble: Ensemble, party: int) -> tuple[Floats, Quality | None]:
    """The other parties' shares, and their ensemble's quality."""
    predictions = ensemble.predictions
    rest = replace(
        predictions,
        probabilities=read_only(np.delete(predictions.probabilities, party, axis=0)),
        parties=predictions.parties[:party] + predictions.parties[party + 1 :],
    )
    without = weigh(rest, ensemble.method)
    return without.shares, quality(without)
