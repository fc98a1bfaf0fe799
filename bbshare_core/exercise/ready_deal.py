"""The deal that every table negotiates, and the private brief of each seat.

The predictions and shares are those of the insurers' sample. The gain curves are set for the
exercise: each ends near the gain that retraining measures, but rises far more slowly. The measured
ones are almost flat after 80 of the 3,000 rows, which would leave too little to bargain over.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.gain_curve import gain_curve
from bbshare_core.deal.settlement import settle
from bbshare_core.deal.surplus import Market, stakes_of
from bbshare_core.deal.term_changes import SetPrice
from bbshare_core.storage.negotiation import Entries
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.worth import TypeGains, worth_of

OPENING_PRICE = 5_000

_ROWS = (500, 1_000, 1_500, 2_000, 3_000)
_TASK = (
    "Get all four to accept terms that give you as large a surplus as you can. Without an "
    "agreement, everyone gets 0. Say what you like, but do not show your screen."
)


@dataclass(frozen=True)
class Role:
    """One seat of the ready deal."""

    entries: Entries
    gains: tuple[float, ...]  # points of AUC at each of `_ROWS`
    story: str

    @property
    def brief(self) -> str:
        """The text that only this seat sees."""
        own = self.entries
        return (
            f"You are one of four motor insurers who pool their predictions of fatal crashes. "
            f"{self.story}\nOne point of AUC, a score of how well your model ranks the risks, is "
            f"worth ${own.point_value:,.0f} to you, taking part "
            f"costs you ${own.cost:,.0f}, and you can pay at most ${own.budget:,.0f}.\n{_TASK}"
        )


# In the order in which seats get a second student: the hardest one first.
ROLES = {
    "Bigcity Motor": Role(
        Entries(budget=1_000, point_value=1_000, cost=4_000),
        (0.4, 0.7, 0.8, 0.9, 1.0),
        "You have the best model, so rows hardly improve it, and sharing your predictions costs "
        "you your lead. Only the others' payments can make up for that.",
    ),
    "Tinytown Auto": Role(
        Entries(budget=2_000, point_value=800, cost=1_500),
        (4.5, 8.0, 10.3, 11.4, 12.0),
        "You have the weakest model, and rows improve it more than any other. But you are short "
        "of cash, so you need rows that are free or cheap.",
    ),
    "Midville Direct": Role(
        Entries(budget=5_000, point_value=1_400, cost=2_500),
        (2.8, 5.0, 6.4, 7.1, 7.5),
        "You sell online, where a better model wins customers at once. You can afford to pay for "
        "rows, but you would rather not.",
    ),
    "Anytown Mutual": Role(
        Entries(budget=5_000, point_value=1_200, cost=2_000),
        (3.2, 5.6, 7.0, 7.6, 8.0),
        "Your model knows nothing about the crash itself, so rows help it a lot. Your members "
        "expect you to pay no more for them than you must.",
    ),
}


def ready_deal(name: str) -> Deal:
    """Return a table's deal at its opening terms, which are the paper's. It holds no brief."""
    deal = replace(sample_deal("insurers"), name=name, features=None)
    deal = SetPrice(deal.chosen.id, OPENING_PRICE).apply(deal)
    gains = {party: dict(zip(_ROWS, role.gains, strict=True)) for party, role in ROLES.items()}
    return TypeGains(gains).apply(deal)


def opening_market(deal: Deal, briefs: Mapping[str, Entries]) -> Market:
    """Return the market of a table's deal at its opening terms, with the stakes of `briefs`."""
    curves = {party: gain_curve(own.items()) for party, own in worth_of(deal).typed_gains.items()}
    stakes = stakes_of(
        deal.source.parties,
        curves,
        {party: brief.point_value or 0.0 for party, brief in briefs.items()},
        {party: brief.cost or 0.0 for party, brief in briefs.items()},
        budgets={party: b.budget for party, b in briefs.items() if b.budget is not None},
    )
    opening = replace(deal.terms, price=OPENING_PRICE, free=1.0, payments={})
    return Market(settle(deal.source, opening), stakes)
