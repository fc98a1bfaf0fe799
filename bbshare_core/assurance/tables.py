"""An audit's results as text by column, shared by the pages and the command line."""

from collections.abc import Sequence

from bbshare_core.assurance.accuracy_game import SecondOpinion
from bbshare_core.assurance.audit import Absence, Audit
from bbshare_core.assurance.gaming import TRICKS
from bbshare_core.assurance.quality import Quality
from bbshare_core.deal.money import Money

Columns = dict[str, list[str]]

TRICK_TITLES = tuple(trick.replace("_", " ").capitalize() for trick in TRICKS)


def points(fraction: float) -> str:
    """A change in a share or an accuracy, in percentage points: `+1.5`, `−0.3`, `0.0`."""
    return Money("", 1)(100 * fraction, signed=True)


def accuracy_text(quality: Quality | None) -> str:
    if quality is None:
        return "needs labels"
    return f"{'at most ' * (quality.kind == 'upper bound')}{quality.accuracy:.1%}"


def gain_text(share: float, amount: float, money: Money) -> str:
    return f"{points(share)} ({money(amount, signed=True)})"


def gain_columns(audit: Audit) -> Columns:
    """One row a method and party: the points of share gained, and the money in brackets."""
    money = audit.honest.terms.money
    columns = {
        "Method": [method for method in audit.gains for _ in audit.tested],
        "Party": list(audit.tested) * len(audit.gains),
    }
    for trick, title in enumerate(TRICK_TITLES):
        columns[title] = [
            gain_text(share, amount, money)
            for gains in audit.gains.values()
            for share, amount in zip(gains.shares[:, trick], gains.money[:, trick], strict=True)
        ]
    return columns


def absence_columns(audit: Audit) -> Columns:
    """One row a missing party."""
    columns = {"Without": [absence.party for absence in audit.absences]}
    if before := audit.quality:
        after = [absence.quality or before for absence in audit.absences]
        columns["Ensemble accuracy"] = [accuracy_text(quality) for quality in after]
        columns["Change, in points"] = [points(q.accuracy - before.accuracy) for q in after]
    deals = [absence.settlement for absence in audit.absences]
    return columns | {
        "Top contributor": [deal.parties[deal.shares.argmax()] for deal in deals],
        "Its share": [f"{deal.shares.max():.1%}" for deal in deals],
        "All payments": [deal.terms.money(deal.payments.sum()) for deal in deals],
    }


def repriced_columns(audit: Audit, absence: Absence) -> Columns:
    """One row a remaining party, with and without the missing one."""
    before, after, money = audit.honest, absence.settlement, audit.honest.terms.money
    kept = [before.parties.index(name) for name in after.parties]
    return {
        "Party": list(after.parties),
        "Share": _changes([f"{x:.1%}" for x in (*before.shares[kept], *after.shares)]),
        "Reward rows": _changes(
            [f"{x:,}" for x in (*before.reward_rows[kept], *after.reward_rows)]
        ),
        "Maximal payment": _changes(
            [*map(money, (*before.max_payments[kept], *after.max_payments))]
        ),
        "Net payoff": _changes([*map(money, (*before.net_payoffs[kept], *after.net_payoffs))]),
    }


def opinion_basis(opinion: SecondOpinion) -> str:
    how = (
        "They are exact for the labelled cases."
        if opinion.orders is None
        else f"They are sampled from {opinion.orders:,} orders of joining, with 95% margins."
    )
    return (
        "These are Shapley values of the game in which a coalition is worth the accuracy of its "
        f"mean prediction, and the empty one the {opinion.empty_value:.1%} of an even guess. {how} "
        "They can be negative, and nobody is paid by them."
    )


def _changes(texts: Sequence[str]) -> list[str]:
    """The first half of `texts` against the second."""
    half = len(texts) // 2
    return [
        " → ".join(dict.fromkeys(pair)) for pair in zip(texts[:half], texts[half:], strict=True)
    ]
