"""The terms that are not sliders: price, currency, free part, fee, budgets and reinvesting."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from bbshare_core.deal.money import currencies
from bbshare_core.deal.settlement import Settlement
from bbshare_core.deal.term_changes import SetAmounts, SetFreePart, SetHostFee, SetPrice, SetTerms
from bbshare_core.deal.terms import Terms
from bbshare_core.reports.summary import basis_text, scheme_text
from bbshare_core.reports.tables import budget_columns
from bbshare_core.ui import navigation, state
from bbshare_core.ui.board.sliders import Sliders
from bbshare_core.ui.notices import errors_noted
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import Edits, bound, editable_table, party_labels

_NO_CURRENCY = "None"
_SPENDING = {
    "chosen payments": "Each party chooses its payment, within its budget if it has one.",
    "reinvesting": "Each party spends what it receives, plus the own money set by its slider. "
    "Chosen payments are kept for later.",
    "baseline, reinvesting": "The scheme of Nguyen et al., for comparison. It need not be fair.",
}


def settings_bar(settlement: Settlement) -> None:
    """Show the buttons that open the terms, and a link to the method."""
    terms = settlement.terms
    with st.container(horizontal=True, vertical_alignment="center"):
        with _popover("Price of the ensemble", terms.money(terms.price), "sell"):
            _price(terms)
        with _popover("Free part", f"{100 * terms.free:g}%", "redeem"):
            _free_part(terms)
        fee = terms.money(terms.host_fee) if terms.host_fee else "none"
        with _popover("Host's fee", fee, "receipt"):
            _host_fee(settlement)
        _budgets_popover(settlement)
        st.page_link(navigation.page("contributions"), label=f"Method: {basis_text(settlement)}")


def _popover(title: str, value: str, icon: str, **options: Any) -> Any:
    """With `on_change`, a new label replaces a popover, and a click on its way is lost."""
    label = f"{title}: {literal(value)}"
    return st.popover(label, icon=f":material/{icon}:", size="small", key=title, **options)


def _budgets_popover(settlement: Settlement) -> None:
    """Its table needs pandas, which is slow to import, so it is drawn only while open."""
    st.session_state["Budgets"] = st.session_state.get("Budgets", False)  # outlives a new label
    scheme = scheme_text(settlement)
    with _popover("Budgets", scheme, "account_balance_wallet", on_change="rerun") as popover:
        if popover.open:
            _budgets(settlement)


def _number(name: str, value: float, apply: Callable[[float], object]) -> dict[str, Any]:
    return bound(name, value, apply, default={"value": value, "required": True})


def _set_price(price: float) -> None:
    state.apply(SetPrice(state.scenario_id(), price))


def _set_currency(code: str) -> None:
    state.apply(SetTerms(state.scenario_id(), {"currency": None if code == _NO_CURRENCY else code}))


def _price(terms: Terms) -> None:
    st.number_input(
        "Price of the whole ensemble",
        format=f"%.{terms.money.decimals}f",
        step=1.0,
        **_number("price", terms.price, _set_price),
    )
    st.caption("A new price scales the chosen payments, so that they buy the same rows.")
    code = terms.currency or _NO_CURRENCY
    codes = list(dict.fromkeys([_NO_CURRENCY, *currencies(), code]))
    st.selectbox(
        "Currency",
        codes,
        help="It names the unit and sets the rounding. Nothing is converted.",
        **bound("currency", code, _set_currency, default={"index": codes.index(code)}),
    )
    if total := sum(
        budget for budget in state.current_deal().chosen.budgets.values() if budget != "max"
    ):
        st.button(
            f"Use the sum of the budgets, {literal(terms.money(total))}",
            help="The paper's example does so. Then one party's budget reprices everyone's rows.",
            on_click=errors_noted()(_set_price),
            args=(total,),
        )


def _free_part(terms: Terms) -> None:
    def set_free(percent: float) -> None:
        state.apply(SetFreePart(state.scenario_id(), round(percent / 100, 12)))

    st.number_input(
        "Free part, %",
        0.0,
        100.0,
        step=5.0,
        format="%g",
        disabled=terms.derives_payments,
        **_number("free part", round(100 * terms.free, 10), set_free),
    )
    st.caption(
        "While parties reinvest, the free part is 100%."
        if terms.derives_payments
        else "The party with the largest share gets this part of the rows for nothing, and the "
        "others get less, in proportion to their shares. With fewer free rows, weak parties have "
        "to buy what they need, and strong ones earn more. Below 100%, the check of weak "
        "efficiency fails, by choice."
    )


def _host_fee(settlement: Settlement) -> None:
    terms = settlement.terms
    st.number_input(
        "Host's fee, in total",
        min_value=0.0,
        format=f"%.{terms.money.decimals}f",
        step=1.0,
        **_number(
            "host fee", terms.host_fee, lambda x: state.apply(SetHostFee(state.scenario_id(), x))
        ),
    )
    each = literal(terms.money(terms.host_fee / len(settlement.parties)))
    st.caption(
        f"The parties bear it equally, {each} each. It has its own line in the ledger, and is not "
        "part of the net payoffs or the budgets."
    )


def _set_spending(choice: str) -> None:
    values = {
        "reinvest": choice != "chosen payments",
        "scheme": "baseline" if choice == "baseline, reinvesting" else "fair",
    }
    state.apply(SetTerms(state.scenario_id(), values, description=f"Switch to {choice}"))


def _budgets(settlement: Settlement) -> None:
    st.radio(
        "How parties spend",
        list(_SPENDING),
        format_func=str.capitalize,
        captions=list(_SPENDING.values()),
        **bound("spending", scheme_text(settlement), _set_spending),
    )

    def set_budgets(edits: Edits) -> None:
        amounts = {settlement.parties[row]: cells.get("Budget") for row, cells in edits.items()}
        state.apply(SetAmounts(state.scenario_id(), "budgets", amounts))

    typed = Sliders(state.current_deal()).budgets
    editable_table(
        "budgets",
        {"Party": party_labels(settlement.parties)}
        | budget_columns(settlement)
        | {"Budget": np.where(np.isfinite(typed), typed, np.nan).tolist()},
        set_budgets,
        disabled=["Party", "Unspent", "Limited by"],
        column_config={
            "Budget": st.column_config.NumberColumn(
                min_value=0.0, format=f"%.{settlement.terms.money.decimals}f"
            )
        },
        placeholder="none",
        width=560,
    )
    st.caption(
        "Double-click a budget to set it. A party spends its budget until you move its slider."
    )
