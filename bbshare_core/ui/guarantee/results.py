"""The results on the Guarantee page. `bounds` always holds one bound per party."""

import numpy as np
import streamlit as st

from bbshare_core.charts.guarantee import drop_chart, epsilon_chart, terms_chart
from bbshare_core.charts.style import shortened
from bbshare_core.deal.bound import Bound
from bbshare_core.deal.guarantee import ensemble_bound, epsilon_drops, joint_confidence
from bbshare_core.deal.settlement import Settlement
from bbshare_core.ui.notices import alert
from bbshare_core.ui.widgets import cells, chart, headline, lead, pick_party, table


def verdict(settlement: Settlement, bounds: list[Bound]) -> None:
    """Show what the bound promises for the worst party, in a sentence and in cards."""
    worst = _worst(bounds)
    epsilon, chance = bounds[worst].epsilon, joint_confidence(bounds)
    if bounds[worst].vacuous:
        lead(
            f"The theory promises nothing here. It says that no party's error rises by more than "
            f"{epsilon:,.2f}, but an error only runs from 0 to 1: the bound is vacuous."
        )
    elif not chance:
        lead(
            f"Each party's error rises by at most {epsilon:.3f}, but at this δ nothing is promised "
            "for all parties at once. Lower δ under Inputs."
        )
    else:
        lead(
            f"On these inputs, with a chance of at least {chance:.0%}, retraining on its reward "
            f"raises no party's error by more than {epsilon:.3f}, on a scale of 0 to 1."
        )
    decimals = 2 if bounds[worst].vacuous else 3
    headline(
        {
            "Worst party's ε": (f"{epsilon:,.{decimals}f}", "The most that its error can rise."),
            "Worst party": shortened(settlement.parties[worst], 16),
            "Vacuous for": (
                f"{sum(bound.vacuous for bound in bounds)} of {len(bounds)} parties",
                "A bound of 1 or more says nothing. For real networks it is far above 1.",
            ),
            "Chance that all bounds hold": (f"{chance:.0%}", "At least 1 − parties × δ."),
        }
    )


def curves(settlement: Settlement, bounds: list[Bound]) -> None:
    """Show each party's ε against α, and a table of the minima."""
    left, right = cells()
    with left:
        chart(
            epsilon_chart(settlement.parties, bounds),
            "The bound for each mix of own and reward rows",
            "The diamond is α*, the mix with the lowest bound. Retraining uses it.",
        )
    with right.card("At each party's best mix", border=True):
        table(
            {
                "Party": settlement.parties,
                "α*": [f"{bound.alpha_star:.3f}" for bound in bounds],
                "ε": [f"{bound.epsilon:,.3f}" for bound in bounds],
                "Bound": ["vacuous" if bound.vacuous else "informative" for bound in bounds],
            }
        )


def one_party(settlement: Settlement, bounds: list[Bound]) -> None:
    """Show the terms of one chosen party's bound, and how far paying would lower it."""
    party = pick_party("A closer look at", "bound party", settlement.parties, _worst(bounds))
    left, right = cells()
    with left:
        sampling, divergence, error = bounds[party].terms(np.array([bounds[party].alpha_star]))[
            :, 0
        ]
        caption = (
            f"At α*, having few rows adds {sampling:,.3f}, having different data adds "
            f"{divergence:.3f}, and the ensemble's errors add {error:.3f}."
        )
        chart(terms_chart(bounds[party]), "What makes up its bound", caption)
    with right:
        if not settlement.max_payments[party]:
            alert("info", f"{settlement.parties[party]} has every row, so it cannot buy more.")
            return
        payments, drops = epsilon_drops(settlement, party, bounds[party])
        now, money = float(settlement.payments[party]), settlement.terms.money
        chart(
            drop_chart(party, payments, drops, now, money),
            "How far paying lowers its bound",
            "ε without paying, minus ε at each payment. It can dip just below 0.",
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
    if found is None:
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


def _worst(bounds: list[Bound]) -> int:
    return max(range(len(bounds)), key=lambda party: bounds[party].epsilon)
