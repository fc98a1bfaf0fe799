"""A settlement in plain sentences, shared by the pages, the command line and the documents."""

from collections.abc import Sequence

import numpy as np

from bbshare_core.assurance.flags import Flag
from bbshare_core.deal.checks import Check
from bbshare_core.deal.comparison import Comparison
from bbshare_core.deal.settlement import Settlement
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import counted, listing
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import Predictions, coverage_text

_NAMED = 6  # parties in one sentence


def outcome(settlement: Settlement) -> str:
    """Return one sentence on who pays and who gains."""
    s, money = settlement, settlement.terms.money
    if s.nothing_to_buy:
        return s.nothing_to_buy
    payers = int((s.payments > 0).sum())
    if not payers and not s.reward_rows.any():
        return "Nobody pays, and no rows are free, so nobody gets any."
    if not payers:
        return (
            f"Nobody pays, so each party gets only its free rows: {s.reward_rows.min():,} to "
            f"{s.reward_rows.max():,}, depending on its share."
        )
    who = f"{s.parties[s.payments.argmax()]} pays" if payers == 1 else f"{payers} parties pay"
    bought = int((s.reward_rows - s.free_rows).sum())
    best = int(s.net_payoffs.argmax())
    sentence = (
        f"{who} {money(s.payments.sum())} for {counted(bought, 'more row')}; "
        f"{s.parties[best]} nets the most, {money(s.net_payoffs[best])}."
    )
    return " ".join(filter(None, [sentence, paying_for_no_row(s)]))


def paying_for_no_row(settlement: Settlement) -> str | None:
    """Return a sentence on the parties whose payments are too small to buy a row, if any."""
    s, units = settlement, settlement.terms.money.whole_units
    amounts = zip(s.parties, s.payments.tolist(), s.reward_rows - s.free_rows, strict=True)
    names = [name for name, payment, bought in amounts if units(payment) and not bought]
    return f"The payment of {listing(names)} is too small to buy a row." if names else None


def method_text(method: Method | None) -> str:
    """Return where the shares come from: the method with its settings, or "typed shares"."""
    return method.description if method else "typed shares"


def basis_text(settlement: Settlement) -> str:
    """Return `method_text`, and that the shares are agreed if they are. Statements store it."""
    ensemble = settlement.contributions.ensemble
    text = method_text(ensemble.method if ensemble else None)
    return f"{text}, with agreed shares" if settlement.is_agreed else text


def coverage_sentence(predictions: Predictions) -> str:
    """Return a sentence that names the parties that left cases unanswered, with their coverage."""
    pairs = sorted(zip(predictions.coverage.tolist(), predictions.parties, strict=True))
    parts = [f"'{name}' {coverage_text(part)}" for part, name in pairs if part < 1]
    more = f", and {len(parts) - _NAMED:,} more" if len(parts) > _NAMED else ""
    return (
        f"Some parties answered only part of the cases: {', '.join(parts[:_NAMED])}{more}. A party "
        "earns nothing on a case that it did not answer."
    )


def evidence_notes(predictions: Predictions) -> list[str]:
    """Return a sentence each on unanswered cases and on chosen labels, if there are any."""
    notes = []
    if predictions.is_partial:
        notes.append(
            "Not every party answered every case. A party's coverage is the part of the cases "
            "that it answered, and its score is on those alone, so scores may not be comparable."
        )
    if count := predictions.chosen_count:
        effect = "Scores are weighted to allow for that."
        if predictions.labelled.all():
            effect = "Every case has a label, so scores need no weights."
        notes.append(
            f"{count:,} of {counted(predictions.label_count, 'label')} "
            f"{'was' if count == 1 else 'were'} chosen rather than picked at random. {effect}"
        )
    return notes


def scheme_text(settlement: Settlement) -> str:
    """Return a few words on how the payments are decided."""
    terms = settlement.terms
    if terms.scheme == "baseline":
        return "baseline, reinvesting"
    return "reinvesting" if terms.reinvest else "chosen payments"


def other_terms(terms: Terms) -> list[str]:
    """Return a few words each on the free part and the host's fee, unless it has its default."""
    free = [f"free part {100 * terms.free:g}%"] if terms.free < 1 else []
    return free + ([f"host's fee {terms.money(terms.host_fee)}"] if terms.host_fee else [])


def failures(settlement: Settlement) -> list[Check]:
    """Return the checks that fail, other than by the parties' choice."""
    return [c for c in settlement.checks.values() if c.status == "fails" and not c.reason]


def flags_text(flags: Sequence[Flag]) -> str:
    """Return the state of the audit's flags: "2 open", or else "1 dismissed", or else "None"."""
    if count := sum(flag.is_open for flag in flags):
        return f"{count} open"
    return f"{len(flags)} dismissed" if flags else "None"


def open_flags_warning(flags: Sequence[Flag]) -> str | None:
    """Return a sentence on the flags that the host has not dismissed, if there are any."""
    if not (found := [flag for flag in flags if flag.is_open]):
        return None
    names = dict.fromkeys(name for flag in found for name in flag.parties)
    return (
        f"The audit has {counted(len(found), 'open flag')}, on {listing(names, most=5)}. The "
        "fairness checks do not show that the shares are deserved."
    )


def largest_change(comparison: Comparison) -> str:
    """Return a sentence on the largest change from the first scenario, by money and then rows."""
    rows, payoffs = comparison.row_changes, comparison.payoff_changes
    first = comparison.settlements[0]
    money = first.terms.money
    at = max(
        np.ndindex(rows.shape),
        key=lambda at: (round(abs(float(payoffs[at])), money.decimals), abs(rows[at])),
    )
    if not rows[at] and money(payoffs[at]) == money(0):
        return "These scenarios give every party the same rows and the same money."
    noun = "fewer row" if rows[at] < 0 else "more row"
    change = counted(abs(int(rows[at])), noun) if rows[at] else "the same rows"
    return (
        f"The largest change from “{comparison.names[0]}” is for {comparison.parties[at[1]]} under "
        f"“{comparison.names[at[0]]}”: {change}, and {money(payoffs[at], signed=True)} in net "
        "payoff."
    )
