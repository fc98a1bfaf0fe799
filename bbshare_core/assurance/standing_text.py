"""The parties' standing as sentences and tables, shared by the pages and the command line."""

from bbshare_core.arrays import Floats
from bbshare_core.assurance.accuracy_game import SecondOpinion
from bbshare_core.assurance.repricing import terms_if_all_paid
from bbshare_core.assurance.standing import NEGLIGIBLE, Standing
from bbshare_core.assurance.tables import Columns, points, points_with_margin
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import counted, listing
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.predictions import coverage_text

SKILL_MEANING = (
    "Skill is the part of the labels' variation that predictions explain: 0% is no better than the "
    "base rates, and 100% is perfect."
)
_RULES = {
    "shapley": ("Shapley", "is what a party adds, on average over all orders of joining"),
    "leave_one_out": (
        "Leave-one-out",
        "counts only what it adds last, which is small and often noise",
    ),
    "banzhaf": ("Banzhaf", "averages over all groups instead of all orders"),
    "least_core": ("Least core", "gives any group the least reason to leave"),
}


def skill_text(worth: float) -> str:
    """Return a worth as a percentage. Noise can put one just below 0, which means none."""
    return f"{max(0.0, worth):.1%}"


def share_reason(standing: Standing, ensemble: Ensemble, party: int, noun: str = "share") -> str:
    """Return how a party's share, called its `noun`, follows from what it adds, if it does."""
    s, share, method = standing, f"{ensemble.shares[party]:.1%}", ensemble.method.name
    first, last, mean = (
        f"{100 * max(0.0, worths[party]):.1f}"
        for worths in (s.alone, s.losses, s.values["shapley"])
    )
    text = (
        f"Imagine the parties joining one at a time. {s.parties[party]} adds {first} points of "
        f"skill if it joins first, and {last} if it joins last, when the others have already "
        f"brought what they have in common. Over every possible order it adds {mean} on average"
    )
    if (part := ensemble.predictions.coverage[party]) < 1:
        text = (
            f"It answered {coverage_text(part)} of the cases, and adds nothing on the rest. {text}"
        )
    if method != "skill":
        return f"{text}. Its {noun} of {share} comes from '{method}', which does not pay for that."
    if not s.is_significant:
        return f"{text}. That may all be noise, so its {noun} of {share} does not follow it."
    if s.values["shapley"][party] < NEGLIGIBLE:
        return f"{text}, so its {noun} is {share}."
    return f"{text}, which is {share} of what all parties add. That is its {noun}."


def leaving_reason(standing: Standing, settlement: Settlement, party: int) -> str:
    """Return what one party and the others would give up if it left."""
    s, partner = standing, standing.best_partner(party)
    text = f"Alone, its skill is {skill_text(s.alone[party])}"
    if len(s.parties) > 2:
        pair = skill_text(s.pairs[party, partner])
        text += f"; with its best partner, {s.parties[partner]}, {pair}"
    gain = _amount(s.together - s.alone[party], s.alone_margins[party])
    text += (
        f"; with everyone, {skill_text(s.together)}. So the others add {gain} to its skill, and "
        f"without it they would lose {_amount(s.losses[party], s.loss_margins[party])}."
    )
    when = "Under the current payments"
    if assumed := terms_if_all_paid(settlement):
        settlement, when = settle(settlement.contributions, assumed), "If everybody pays the most"
    if settlement.is_agreed:
        when += " and with the agreed shares"
    rows = counted(int(settlement.reward_rows[party]), "reward row")
    payoff = settlement.terms.money(settlement.net_payoffs[party], signed=True)
    return f"{text} {when}, staying brings it {rows} and a net payoff of {payoff}."


def group_sentence(standing: Standing) -> str:
    """Return a sentence on the smallest group that does as well as everyone."""
    s, group = standing, standing.smallest_group
    if not s.is_significant:
        return "The labels show no significant skill, so these figures may all be noise."
    if len(group) == len(s.parties):
        return "Every party is needed: each smaller group does clearly worse than all together."
    found = "" if s.tried_every_group else ", adding parties in the order of their shares"
    return (
        f"The smallest group that does as well as all, within noise{found}, is "
        f"{listing(s.parties[party] for party in group)}{' alone' if len(group) == 1 else ''}. Its "
        f"skill of {skill_text(s.together - s.shortfall)} is "
        f"{_with_margin(s.shortfall, s.shortfall_margin)} points below that of all."
    )


def standing_columns(standing: Standing) -> Columns:
    """Return a row for each party: its skill alone and in company, and what it alone provides."""
    s, parties = standing, range(len(standing.parties))
    partners = [s.best_partner(party) for party in parties]
    return {
        "Party": list(s.parties),
        "Best partner": [s.parties[partner] for partner in partners],
        "Skill alone": [skill_text(worth) for worth in s.alone],
        "With that partner": [skill_text(worth) for worth in s.pairs[parties, partners]],
        "With everyone": [skill_text(s.together)] * len(parties),
        "Points lost without it": list(map(_with_margin, s.losses, s.loss_margins)),
    }


def rule_columns(ensemble: Ensemble, standing: Standing | None, opinion: SecondOpinion) -> Columns:
    """Return each party's share beside what other rules would give it."""
    columns = {"Party": list(ensemble.predictions.parties)}
    if not (standing and standing.is_significant and ensemble.method.name == "skill"):
        columns[f"Share under '{ensemble.method.name}'"] = _as_shares(ensemble.shares)
    for rule, values in standing.values.items() if standing else ():
        columns[_RULES[rule][0]] = _as_shares(values)
    added = [points(value) for value in opinion.values]
    if opinion.orders:
        added = list(map(points_with_margin, opinion.values, opinion.margins))
    return columns | {"Points of accuracy added": added}


def rules_basis(standing: Standing | None, opinion: SecondOpinion) -> str:
    """Return the sentences that explain the columns of `rule_columns`."""
    sentences = []
    if standing:
        sentences.append("Each rule divides the parties' skill, with negative parts set to 0.")
        sentences += ["{} {}.".format(*_RULES[rule]) for rule in standing.values]
        if not standing.tried_every_group:
            sentences.append("Banzhaf and the least core need every group, and there are too many.")
    how = "exact for the labelled cases"
    if opinion.orders:
        how = f"estimated from {opinion.orders:,} random orders, with 95% margins"
    sentences.append(
        "The points of accuracy are Shapley values of another game, in which a group is worth the "
        f"accuracy of its mean prediction, starting from the {opinion.empty_value:.1%} of a random "
        f"guess. They are {how}. They reward a party for answering the commonest class, so they "
        "say nothing about skill where one class is rare."
    )
    return " ".join(sentences)


def _amount(worth: float, margin: float) -> str:
    if worth < NEGLIGIBLE:
        return "nothing"
    return f"{_with_margin(worth, margin)} points{'' if worth > margin else ' (within noise)'}"


def _with_margin(worth: float, margin: float) -> str:
    return f"{100 * max(0.0, worth):.1f} ± {100 * margin:.1f}"


def _as_shares(values: Floats) -> list[str]:
    kept = values.clip(0) + 0.0
    return [f"{x / kept.sum():.1%}" if kept.sum() >= NEGLIGIBLE else "–" for x in kept]
