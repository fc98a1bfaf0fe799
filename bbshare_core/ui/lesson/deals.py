"""The deal that each step of the lesson opens."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from bbshare_core.assurance.gaming import rounded
from bbshare_core.deal.deal import Deal, new_deal
from bbshare_core.deal.terms import Amount, Terms
from bbshare_core.storage.samples import sample_deal
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import Predictions, make_predictions

# The cases, numbered from 1, that each of three parties gets right.
RIGHT = {"A": {1, 2, 3}, "B": {1, 4}, "C": {3}}
CASES = 4
CHEAT = 2  # [0-3], the party that rounds its probabilities
NO_MODEL = "No Model Ltd"


def sample(key: str, method: str) -> Deal:
    """Return a sample deal under the named method."""
    deal = sample_deal(key)
    return new_deal(
        deal.name, deal.source, replace(deal.terms, method=Method(method)), deal.simulation
    )


def by_hand() -> Deal:
    """Return the deal that is small enough to value by hand."""
    labels = np.arange(CASES) % 2
    right = np.array([[case + 1 in cases for case in range(CASES)] for cases in RIGHT.values()])
    second = np.where(right == labels, 0.9, 0.1)
    predictions = make_predictions(
        np.stack([1 - second, second], axis=2),
        labels,
        parties=RIGHT,
        classes=["no", "yes"],
        case_ids=map(str, range(1, CASES + 1)),
    )
    return new_deal("", predictions, Terms(Method("optimal")))


def joining_orders() -> dict[str, dict[str, int]]:
    """Return, for each order of joining, how many cases each party is the first to get right."""
    orders = {}
    for order in permutations(RIGHT):
        known: set[int] = set()
        added = {}
        for party in order:
            added[party] = len(RIGHT[party] - known)
            known |= RIGHT[party]
        orders[", ".join(order)] = added
    return orders


def one_payer() -> Deal:
    """Return the paper's shares with one party paying $5,000."""
    terms = Terms(price=10_000, currency="USD", payments={"[0]": 5_000})
    return new_deal("", sample_deal("fig4").source, terms)


def cheating(*, on: bool) -> Deal:
    """Return the MNIST sample, in which one party rounds its probabilities if `on`."""
    honest = sample("mnist", "knowledge")
    assert isinstance(honest.source, Predictions)
    return new_deal("", rounded(honest.source, CHEAT), honest.terms) if on else honest


def with_no_model() -> Deal:
    """Return the insurers, who all pay their most, with a fifth party that says "survived"."""
    insurers = sample("insurers", "learned")
    honest = insurers.source
    assert isinstance(honest, Predictions)
    constant = np.zeros_like(honest.probabilities[:1])
    constant[..., honest.classes.index("survived")] = 1
    predictions = make_predictions(
        np.concatenate([honest.probabilities, constant]),
        honest.labels,
        parties=[*honest.parties, NO_MODEL],
        classes=honest.classes,
        case_ids=honest.case_ids,
    )
    payments: dict[str, Amount] = dict.fromkeys(honest.parties, "max")
    return new_deal("", predictions, replace(insurers.terms, payments=payments))
