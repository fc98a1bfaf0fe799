"""A small deal with features, on which add-ons train in a moment."""

from dataclasses import replace

from bbshare_core import Method, Terms, make_predictions, new_deal
from bbshare_core.deal.deal import Deal
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.valuation.generator import generate_features, generate_predictions

NAMES = ("=Weak", "<b>Strong</b>")


def add_on_deal(labels: int | None = None, method: str = "average", cases: int = 400) -> Deal:
    """A party that knows little, and one that knows much, on three classes."""
    made = generate_predictions(2, cases, 3, [0.1, 0.6], 0, seed=3, labels=labels)
    ids = [f"c{case}" for case in range(cases)]
    named = make_predictions(made.probabilities, made.labels, parties=NAMES, case_ids=ids)
    deal = new_deal("Pilot", named, Terms(Method(method), 1000, "USD"))
    return replace(deal, features=generate_features(named))


def features_csv(deal: Deal, skip: int = 0) -> bytes:
    """The deal's features as a table in reverse order, without the first `skip` cases."""
    assert deal.features
    header = ("id", *(f"x{column}" for column in range(deal.features.values.shape[1])))
    rows = zip(deal.features.case_ids, deal.features.values.tolist(), strict=True)
    return csv_bytes([header, *reversed([(case, *row) for case, row in rows][skip:])])
