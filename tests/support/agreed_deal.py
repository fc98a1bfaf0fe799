"""Small deals with agreed shares, on complete or on incomplete evidence."""

import numpy as np

from bbshare_core import Method, Terms, make_predictions, new_deal
from bbshare_core.deal.deal import Deal
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.predictions import Predictions

AGREED = {"North": 40, "=South": 35, "東京": 25}


def complete() -> Predictions:
    """The measured shares rank the parties in the opposite order to `AGREED`."""
    made = generate_predictions(3, 400, 3, [0.1, 0.4, 0.7], 0, seed=1)
    return make_predictions(made.probabilities, made.labels, parties=AGREED)


def incomplete() -> Predictions:
    """80 cases. The first party alone answers 20, and the last answers no labelled one."""
    whole, cases = complete(), np.arange(80)
    return make_predictions(
        whole.probabilities[:, :80],
        np.where(cases < 40, whole.labels[:80], -1),
        parties=AGREED,
        answered=[cases < 72, cases >= 20, cases >= 40],
        chances=np.where(cases % 2, 0.1 + cases / 100, np.nan),
    )


def agreed_deal(source: Predictions | None = None) -> Deal:
    """The party with the smallest agreed share pays its maximum."""
    terms = Terms(Method("majority"), 1000, "EUR", {"東京": "max"}, host_fee=30, shares=AGREED)
    return new_deal("Agreed", source or complete(), terms)
