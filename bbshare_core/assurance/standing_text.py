"""The parties' standing as sentences and tables, shared by the pages and the command line."""

from bbshare_core.arrays import Floats
from bbshare_core.assurance.accuracy_game import SecondOpinion
from bbshare_core.assurance.standing import NEGLIGIBLE, Standing
from bbshare_core.assurance.tables import Columns, points
from bbshare_core.errors import listing
from bbshare_core.valuation.ensemble import Ensemble

SKILL_MEANING = (
    "Skill is the part of the labels' variation that predictions explain: 0% is no better than the "
    "base rates, and 100% is perfect."
)
_RULES = {
    "shapley": ("Shapley", "is what a party adds, on average over all orders of joining"),
    "leave_one_out": ("Leave-one-out", "counts only what it adds last, so overlap earns nothing"),
    "banzhaf": ("Banzhaf", "averages over all groups instead of all orders"),
    "least_core": ("Least core", "gives any group the least reason to leave"),
}


def skill_text(worth: float) -> str:
    """Return a worth as a percentage. Noise can put one just below 0, which means none."""
    return f"{max(0.0, worth):.1%}"


def party_sentences(standing: Standing, party: int) -> str:
    """Return what one party explains alone and with others, and what its leaving would cost."""
    s, partner = standing, standing.best_partner(party)
    name, alone = s.parties[party], s.alone[party]
    text = f"Alone, {name} has a skill of {skill_text(alone)}."
    if len(s.parties) > 2:
        pair = skill_text(s.pairs[party, partner])
        text += f" With its best partner, {s.parties[partner]}, it reaches {pair}."
    text += f" With everyone it reaches {skill_text(s.together)}"
    if (forgone := s.together - max(alone, 0)) >= NEGLIGIBLE:
        text += f", so by leaving it would give up about {100 * forgone:.1f} points."
    else:
        text += ", so the others add nothing to it."
    if s.losses[party] < NEGLIGIBLE:
        return f"{text} The others would lose nothing without it."
    clear = "" if s.losses[party] > s.loss_margins[party] else ", which is within noise"
    loss = _with_margin(s.losses[party], s.loss_margins[party])
    return f"{text} The others would lose {loss} points without it{clear}."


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
        added = [f"{x} ± {100 * m:.1f}" for x, m in zip(added, opinion.margins, strict=True)]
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
        f"accuracy of its mean prediction, and no group the {opinion.empty_value:.1%} of a random "
        f"guess. They are {how}, and say little where one class is rare."
    )
    return " ".join(sentences)


def _with_margin(worth: float, margin: float) -> str:
    return f"{100 * max(0.0, worth):.1f} ± {100 * margin:.1f}"


def _as_shares(values: Floats) -> list[str]:
    kept = values.clip(0) + 0.0
    return [f"{x / kept.sum():.1%}" if kept.sum() >= NEGLIGIBLE else "–" for x in kept]
