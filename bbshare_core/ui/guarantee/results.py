"""The results on the Guarantee page. `bounds` always holds one bound per party."""

from decimal import ROUND_FLOOR, Decimal

import numpy as np
import streamlit as st

from bbshare_core.charts.guarantee import drop_chart, epsilon_chart, terms_chart
from bbshare_core.deal.bound import Bound
from bbshare_core.deal.guarantee import ensemble_bound, epsilon_drops, joint_confidence
from bbshare_core.deal.settlement import Settlement
from bbshare_core.ui.notices import alert
from bbshare_core.ui.widgets import cells, chart, headline, lead, table
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.predictions import Predictions


def verdict(bounds: list[Bound], *, edited: bool) -> None:
    """Say what the bound promises for the worst party, and whether that rests on edited inputs."""
    worst, inputs = worst_party(bounds), "your edited inputs" if edited else "these inputs"
    epsilon, chance = bounds[worst].epsilon, joint_confidence(bounds)
    if bounds[worst].vacuous:
        to_whom = "" if all(bound.vacuous for bound in bounds) else " to the worst party"
        lead(
            f"On {inputs} the theory promises nothing{to_whom}: no party's error rises by more "
            f"than {epsilon:,.2f}, but an error only runs from 0 to 1. The bound is vacuous."
        )
    elif not chance:
        lead(
            f"On {inputs} each party's error rises by at most {epsilon:.3f}, but at this δ "
            "nothing is promised for all parties at once. Lower δ under Inputs."
        )
    else:
        lead(
            f"On {inputs}, with a chance of at least {_at_least(chance)}, retraining on its "
            f"reward raises no party's error by more than {epsilon:.3f}, on a scale of 0 to 1."
        )


def cards(settlement: Settlement, bounds: list[Bound]) -> None:
    """Show the worst party's bound, and how many bounds are vacuous."""
    worst = worst_party(bounds)
    epsilon, chance = bounds[worst].epsilon, joint_confidence(bounds)
    decimals = 2 if bounds[worst].vacuous else 3
    headline(
        {
            "Worst party's ε": (f"{epsilon:,.{decimals}f}", "The most that its error can rise."),
            "Worst party": settlement.parties[worst],
            "Vacuous for": (
                f"{sum(bound.vacuous for bound in bounds)} of {len(bounds)} parties",
                "A bound of 1 or more says nothing. For real networks it is far above 1.",
            ),
            "Chance that all bounds hold": (_at_least(chance), "At least 1 − parties × δ."),
        }
    )


def curves(settlement: Settlement, bounds: list[Bound], edited: list[str]) -> None:
    """Show each party's ε against α, and a table of the minima with its `edited` inputs."""
    left, right = cells()
    with left:
        chart(
            epsilon_chart(settlement.parties, bounds),
            "Every party's bound",
            "A diamond is α*, the mix of own and reward rows with the lowest bound.",
        )
    with right.card("At each party's best mix", border=True):
        table(
            {
                "Party": settlement.parties,
                "α*": [f"{bound.alpha_star:.3f}" for bound in bounds],
                "ε": [f"{bound.epsilon:,.3f}" for bound in bounds],
                "Bound": ["vacuous" if bound.vacuous else "informative" for bound in bounds],
            }
            | ({"Edited": ["yes" if names else "no" for names in edited]} if any(edited) else {})
        )


def one_party(settlement: Settlement, bounds: list[Bound], party: int) -> None:
    """Show the terms of one chosen party's bound, and how far paying would lower it."""
    name, bound = settlement.parties[party], bounds[party]
    left, right = cells()
    with left:
        sampling, divergence, error = bound.terms(np.array([bound.alpha_star]))[:, 0]
        caption = (
            f"At α*, having few rows adds {sampling:,.3f}, having different data adds "
            f"{divergence:.3f}, and the ensemble's errors add {error:.3f}."
        )
        chart(terms_chart(bound), f"What makes up the bound of {name}", caption, key="terms")
    with right:
        if not settlement.max_payments[party]:
            alert("info", f"{name} has every row, so it cannot buy more.")
            return
        payments, drops = epsilon_drops(settlement, party, bound)
        now, money = float(settlement.payments[party]), settlement.terms.money
        chart(
            drop_chart(party, payments, drops, now, money),
            "How far paying lowers its bound",
            "ε without paying, minus ε at each payment, with the rows that the deal then gives. "
            "It can dip just below 0.",
        )


def proposition_1(settlement: Settlement, delta: float) -> None:
    """Show the bound on the ensemble's own error, at confidence parameter `delta`."""
    ensemble = settlement.contributions.ensemble
    if ensemble and ensemble.weights is None:
        alert(
            "info",
            f"Proposition 1 does not apply under '{ensemble.method.name}': it is about an ensemble "
            "that is a weighted sum of the parties' predictions, and this one is a fitted model. "
            "The Contributions page shows its cross-validated score instead.",
        )
        return
    found = ensemble_bound(ensemble, delta) if ensemble else None
    if ensemble is None or found is None:
        alert("info", "This bound is computed from the parties' errors, so it needs true labels.")
        return
    lead(
        f"The ensemble's error is at most {found.bound:.3f}"
        f"{', which is vacuous' if found.bound >= 1 else ''}. On the labelled cases it is "
        f"{found.measured:.3f}. An error is the mean of 1 − the probability given to the label."
    )
    headline(
        {
            "Parties' errors, weighted by share": f"{found.weighted_error:.3f}",
            "Allowance for sampling": f"{found.sampling:+.3f}",
            "Covariance": (
                f"{found.covariance:+.3f}",
                "Negative when weight goes to whoever is right on each case.",
            ),
            "Bound": f"{found.bound:.3f}",
        }
    )
    for note in _evidence_notes(ensemble.predictions):
        st.caption(note)


def _evidence_notes(predictions: Predictions) -> list[str]:
    """Say how Proposition 1 treats unanswered cases and chosen labels, if there are any."""
    notes, known = [], labelled_cases(predictions)
    if predictions.is_partial:
        notes.append(
            "A party's error is on the labelled cases that it answered, and counts as 1 if there "
            "are none."
        )
    if known.weights is not None:
        notes.append(
            "Some labels were chosen, so errors are weighted to stand for all cases, and the "
            f"allowance for sampling counts the {len(known.cases):,} labels as "
            f"{known.effective_count:,.0f} random ones. The proof assumes random labels, so this "
            "bound is approximate."
        )
    return notes


def formulas() -> None:
    """Show the formula for ε."""
    st.markdown(
        "With $m$ own rows, $T$ reward rows, VC dimension $d$, divergence $D$ and ensemble "
        "error $L$, a party that trains with weight $\\alpha$ on its reward rows has"
    )
    st.latex(
        r"\varepsilon(\alpha) = 4\sqrt{2d\log(2(T+m+1)) + 2\log\tfrac{8}{\delta}}\,"
        r"\sqrt{\frac{\alpha^2}{T} + \frac{(1-\alpha)^2}{m}} + (1-\alpha)D + 2\alpha L"
    )
    st.caption("α* is the true minimum of this curve. The paper's Eq. 2 usually misses it.")


def worst_party(bounds: list[Bound]) -> int:
    """Return the position of the party with the highest bound."""
    return max(range(len(bounds)), key=lambda party: bounds[party].epsilon)


def _at_least(chance: float) -> str:
    """Return a lower limit on a chance as a percentage. It is rounded down, and never 100%."""
    percent = min(Decimal(f"{100 * chance:.10f}"), Decimal("99.999999"))
    last_digit = min(0, (100 - percent).adjusted() - 1)  # keeps two digits of the risk
    return f"{percent.quantize(Decimal(10) ** last_digit, ROUND_FLOOR).normalize():f}%"
