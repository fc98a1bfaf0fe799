"""The tabs below the board. They are updated when a slider is released."""

import streamlit as st

from bbshare_core.charts.flows import reward_flow_chart, sankey
from bbshare_core.charts.parties import grouped_bars
from bbshare_core.charts.utility import share_utility_chart, utility_chart
from bbshare_core.deal.goals import both_schemes, pair_gap, utility_lines, utility_per_share
from bbshare_core.deal.pairs import closest_pair
from bbshare_core.deal.settlement import Settlement
from bbshare_core.reports.tables import party_columns
from bbshare_core.ui import navigation, state
from bbshare_core.ui.board.component import is_netted
from bbshare_core.ui.board.sliders import Sliders
from bbshare_core.ui.contributions.uncertainty import payoff_intervals
from bbshare_core.ui.notices import alert
from bbshare_core.ui.payments.goals import goal_seeking
from bbshare_core.ui.widgets import cells, chart, headline, lazy_tabs, lead, pick_party, table


def views(settlement: Settlement) -> None:
    """Show the tabs that explore `settlement`. Only the open tab is computed."""
    panels = {
        "Flows": _flows,
        "Utility": _utility,
        "Semi-symmetry": _semi_symmetry,
        "Goals": goal_seeking,
        "Baseline": _baseline,
        "Uncertainty": lambda _: payoff_intervals(),
        "Table": lambda settlement: table(party_columns(settlement, state.current_deal().measure)),
    }
    navigation.first_view("payments view")
    lazy_tabs("payments view", panels, settlement)


def _flows(settlement: Settlement) -> None:
    if settlement.nothing_to_buy:
        alert("info", settlement.nothing_to_buy)
        return
    if not settlement.payments.any():
        settlement = Sliders(state.current_deal()).fullest()
        if not settlement.payments.any():
            alert("info", "No money flows: the budgets allow nobody to pay.")
            return
        alert("info", "Nobody pays yet, so these charts show everybody paying their maximum.")
    left, right = cells()
    with left:
        chart(
            sankey(settlement, netted=is_netted()),
            "Where the money goes" + (", netted" if is_netted() else ""),
            "Payers are on the left. Receivers, on the right, are paid in proportion to share.",
            key="sankey",
        )
    with right:
        chart(
            reward_flow_chart(settlement),
            "Whose contribution each party bought",
            "Measured in rows. A buyer's own contribution (hatched) is included for free.",
        )


def _utility(settlement: Settlement) -> None:
    if settlement.nothing_to_buy:
        alert("info", settlement.nothing_to_buy)
        return
    if settlement.terms.scheme == "baseline":
        alert("info", "This view is about chosen payments. For the baseline, see its own tab.")
        return
    lead(
        "The paper's utility is a party's rows, valued at the price, plus its net payoff. It says "
        "nothing about what the rows do for its model; the surplus on the Advice page does."
    )
    default = settlement.max_payments.argmax()
    payer = pick_party("Payer", "utility payer", settlement.parties, default)
    name = settlement.parties[payer]
    if not settlement.max_payments[payer]:
        alert("info", f"{name} already has every row, so it cannot pay. Choose another payer.")
        return
    chart(
        utility_chart(settlement, payer, *utility_lines(settlement, payer)),
        f"Every party's utility as {name} pays more",
        "Dots mark the current payment, and the other payments stay as they are. Each line rises "
        "in proportion to that party's share.",
        key="utility",
    )


def _semi_symmetry(settlement: Settlement) -> None:
    parties, money = settlement.parties, settlement.terms.money
    closest = closest_pair(settlement)
    with st.container(horizontal=True):
        first = pick_party("One party", "pair first", parties, closest[0])
        second = pick_party("Another", "pair second", parties, closest[1])
    if first == second:
        alert("info", "Choose two different parties.")
        return
    gap = pair_gap(settlement, first, second)
    pair = f"{parties[first]} and {parties[second]}"
    if gap.ratio is None:
        lead(f"{pair} have equal shares; their utilities differ by {money(abs(gap.utility_gap))}.")
    else:
        lead(f"Between {pair}, each point of share is worth {money(gap.ratio / 100)} of utility.")
    numbers = {
        "Share gap": f"{100 * abs(gap.share_gap):.2f} points",
        "Utility gap": money(abs(gap.utility_gap)),
    }
    if gap.lowest_ratio is not None and gap.highest_ratio is not None:
        low, high = money(gap.lowest_ratio / 100), money(gap.highest_ratio / 100)
        numbers["Value of one point, over all pairs"] = (
            f"{low} in every pair" if low == high else f"{low} to {high}"
        )
    headline(numbers)
    chart(
        share_utility_chart(settlement, (first, second)),
        "Utility against share",
        "In a fair deal every party lies on one line through 0, whoever pays.",
    )


def _baseline(settlement: Settlement) -> None:
    ours, baseline = both_schemes(settlement)
    sentence = "If every party reinvests what it receives, both schemes give the same net payoffs."
    if settlement.terms.free < 1:
        alert("info", "Reinvesting needs a free part of 100%, so this comparison assumes that.")
    if baseline.checks["shapley_fairness"].status == "fails":
        lead(
            f"{sentence} But the baseline of Nguyen et al. hands out extra rows unevenly, so its "
            "utilities are not in proportion to shares."
        )
    else:
        lead(f"{sentence} Here every party gets the whole ensemble, so the two agree once netted.")
    schemes = {"This mechanism": ours, "Baseline": baseline}
    left, right = cells()
    with left:
        ratios = {name: utility_per_share(scheme) / 100 for name, scheme in schemes.items()}
        bars = grouped_bars(ours.parties, ratios, ours.terms.money)
        chart(bars, "Utility per point of share", "A fair scheme gives every party the same.")
    with right:
        rows = {name: scheme.reward_rows.astype(float) for name, scheme in schemes.items()}
        chart(grouped_bars(ours.parties, rows, None), "Reward rows", "Under the same budgets.")
    choice = st.segmented_control("Flows", ["Gross", "Netted"], default="Gross", required=True)
    netted = choice == "Netted"
    for column, (name, scheme) in zip(cells(), schemes.items(), strict=True):
        with column:
            if (scheme.netted_flow if netted else scheme.flow).round(12).any():
                chart(sankey(scheme, netted=netted), f"{name}: who pays whom")
            else:
                alert("info", f"{name}: no money flows.")
