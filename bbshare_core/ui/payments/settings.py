"""The terms that are not sliders: price, currency, budgets and reinvesting."""

from dataclasses import replace

import streamlit as st

from bbshare_core.deal.editing import repriced
from bbshare_core.deal.goals import reinvesting_terms
from bbshare_core.deal.money import currencies
from bbshare_core.deal.settlement import Settlement
from bbshare_core.deal.terms import Terms
from bbshare_core.reports.summary import method_text, scheme_text
from bbshare_core.reports.tables import budget_columns
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import errors_noted
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound

_NO_CURRENCY = "None"
_SPENDING = {
    "chosen payments": "Each party chooses its payment, within its budget if it has one.",
    "reinvesting": "Reinvest what you receive: the sliders set each party's own money.",
    "baseline, reinvesting": "The scheme of Nguyen et al., for comparison. It need not be fair.",
}


def settings_bar(settlement: Settlement) -> None:
    terms = settlement.terms
    with st.container(horizontal=True, vertical_alignment="center"):
        price = st.popover(
            f"Price of the ensemble: {literal(terms.money(terms.price))}",
            icon=":material/sell:",
            size="small",
            key="price settings",
            on_change="rerun",
        )
        budgets = st.popover(
            f"Budgets: {scheme_text(settlement)}",
            icon=":material/account_balance_wallet:",
            size="small",
            key="budget settings",
            on_change="rerun",
        )
        st.page_link(navigation.page("contributions"), label=f"Method: {method_text(terms.method)}")
    if price.open:
        with price:
            _price(terms)
    if budgets.open:
        with budgets:
            _budgets(settlement)


def _terms() -> Terms:
    """A callback reads the terms afresh: the board may have changed them since it was drawn."""
    return state.current_deal().terms


def _set_price(price: float) -> None:
    state.set_terms(repriced(_terms(), price))


def _price(terms: Terms) -> None:
    st.number_input(
        "Price of the whole ensemble",
        format=f"%.{terms.money.decimals}f",
        step=1.0,
        **bound("price", float(terms.price), _set_price),
    )
    st.caption("A new price scales the chosen payments, so that they buy the same rows.")
    st.selectbox(
        "Currency",
        list(dict.fromkeys([_NO_CURRENCY, *currencies(), terms.currency or _NO_CURRENCY])),
        help="It names the unit and sets the rounding. Nothing is converted.",
        **bound(
            "currency",
            terms.currency or _NO_CURRENCY,
            lambda code: state.set_terms(
                replace(_terms(), currency=None if code == _NO_CURRENCY else code)
            ),
        ),
    )
    if total := sum(budget for budget in terms.budgets.values() if budget != "max"):
        st.button(
            f"Use the sum of the budgets, {literal(terms.money(total))}",
            help="The paper's example does so. Then one party's budget reprices everyone's rows.",
            on_click=errors_noted()(_set_price),
            args=(total,),
        )


def _set_spending(choice: str) -> None:
    settlement = state.current_settlement()
    if choice == "chosen payments":
        state.set_terms(replace(settlement.terms, reinvest=False, scheme="fair"))
    else:
        terms = replace(reinvesting_terms(settlement), reinvest=True)
        state.set_terms(replace(terms, scheme="fair" if choice == "reinvesting" else "baseline"))


@errors_noted()
def _set_budgets(key: str, parties: tuple[str, ...]) -> None:
    terms = _terms()
    budgets = dict(terms.budgets)
    for row, cells in st.session_state[key]["edited_rows"].items():
        if (amount := cells.get("Budget")) is not None:
            budgets[parties[int(row)]] = float(amount)
        elif terms.derives_payments:
            budgets[parties[int(row)]] = "max"
        else:
            budgets.pop(parties[int(row)], None)
    state.set_terms(replace(terms, budgets=budgets))


def _budgets(settlement: Settlement) -> None:
    st.radio(
        "How parties spend",
        list(_SPENDING),
        format_func=str.capitalize,
        captions=list(_SPENDING.values()),
        **bound("spending", scheme_text(settlement), _set_spending),
    )
    key = f"budgets {state.current_draft().id} {state.current_draft().revision}"
    amounts = [amount if amount < float("inf") else float("nan") for amount in settlement.budgets]
    st.data_editor(
        {"Party": list(settlement.parties)} | budget_columns(settlement) | {"Budget": amounts},
        key=key,
        on_change=_set_budgets,
        args=(key, settlement.parties),
        disabled=["Party", "Unspent", "Limited by"],
        column_config={
            "Budget": st.column_config.NumberColumn(
                min_value=0.0, format=f"%.{settlement.terms.money.decimals}f"
            )
        },
        placeholder="no limit",
        width=560,
    )
    st.caption(
        "Double-click a budget to set it. A party spends its budget until you move its slider."
    )
