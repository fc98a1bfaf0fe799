"""q(y | x): what the parties' predictions say about each case's class.

All fitting is done on a bounded panel of cases (`panel`). Predictions become features
(`features`), features become six opinions (`opinions`), and cross-validation
decides how much say each opinion gets (`powers`). It needs only NumPy.
"""

from dataclasses import dataclass
from threading import Condition

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, Ints, read_only
from bbshare_core.valuation.methods.learned.features import describe, fit_lens
from bbshare_core.valuation.methods.learned.opinions import fit_advisers, smooth
from bbshare_core.valuation.methods.learned.panel import choose_panel
from bbshare_core.valuation.methods.learned.powers import beliefs_under, fit_powers
from bbshare_core.valuation.predictions import Predictions

_DOUBT = 0.01  # the probability added to each opinion, so that none can veto a class
_CACHE_BYTES = 500_000_000


@dataclass(frozen=True, eq=False)
class Beliefs:
    rows: Floats  # (cases, classes); NaN for the labelled cases outside `checked`
    checked: Ints  # the panel's labelled cases, in order; each is estimated without its label


@cached(
    LRUCache(_CACHE_BYTES, getsizeof=lambda beliefs: beliefs.rows.nbytes),
    key=lambda predictions: predictions.digest,
    condition=Condition(),  # a class that opens one sample together waits for one fit
)
def estimate_beliefs(predictions: Predictions) -> Beliefs:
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
    powers, held_out_powers = fit_powers(evidence[known], labels)

    beliefs = np.full(probabilities.shape[1:], np.nan)
    beliefs[panel.cases] = beliefs_under(evidence, powers)
    beliefs[panel.cases[known]] = beliefs_under(evidence[known], held_out_powers)
    rest = np.setdiff1d(np.flatnonzero(~predictions.labelled), panel.cases)
    for start in range(0, len(rest), len(panel.cases)):
        cases = rest[start : start + len(panel.cases)]
        opinions = advisers.opinions(describe(lens, probabilities[:, cases]))
        beliefs[cases] = beliefs_under(_evidence(opinions), powers)
    return Beliefs(read_only(beliefs), read_only(np.sort(panel.cases[known])))


def _evidence(opinions: Floats) -> Floats:
    logs: Floats = np.log(opinions + _DOUBT / opinions.shape[1])
    return logs
