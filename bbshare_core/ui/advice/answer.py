"""The advice itself: the sentence, the button that takes it, and the charts and tables."""

import streamlit as st

from bbshare_core.charts.advice import surplus_chart, terms_map
from bbshare_core.deal.advice import Advice
from bbshare_core.deal.changes import AddSuggestion
from bbshare_core.jobs.deal_gains import DealGains
from bbshare_core.reports import advice_text
from bbshare_core.ui import navigation, state, widgets
from bbshare_core.ui.gains import deal_gains
from bbshare_core.ui.notices import alert, errors_noted, notify
from bbshare_core.ui.text import literal


def ask_for_inputs(gains: DealGains) -> None:
    """Say what is still needed before there can be advice."""
    needs = "what rows gain each party, and what one point of gain is worth to it"
    if gains.curves:
        needs = "what one point of gain is worth to each party"
    widgets.lead(f"Which price suits everyone? To find out, enter {needs}.")


def verdict(gains: DealGains, advice: Advice) -> None:
    """Show the advice in a sentence, the button that takes it, and the reasons for doubt."""
    sentence = advice_text.verdict(advice, on_floor=_on_floor(gains))
    st.markdown(f"**{literal(sentence)}**", anchors=False)
    widgets.lead(advice_text.what_changes_hands(advice))
    with st.container(horizontal=True, vertical_alignment="center"):
        if advice.suits_everyone:
            st.button(
                "Make this a new scenario",
                widgets.scoped("take advice"),
                type="primary",
                icon=":material/add:",
                on_click=_take,
                args=(advice,),
            )
        st.caption(literal(advice_text.CLAIMS), width="stretch")
    notes = advice_text.input_notes(gains.deal, gains.curves, gains.worth.point_values)
    if text := " ".join([*gains.doubts(advice.play.rows), *notes]):
        alert("warning", text)


def _on_floor(gains: DealGains) -> bool:
    return gains.in_use is not None and gains.in_use.curves.model == "floor"


@errors_noted()
def _take(advice: Advice) -> None:
    change = AddSuggestion(state.scenario_id(), advice.price, advice.free, advice.payments)
    state.apply(change)
    state.view_scenario(change.copy_id)
    notify("success", "This new scenario has the suggested terms, and each party's best payment.")
    navigation.send_to("payments")


def details(advice: Advice) -> None:
    """Show the two charts, and each party's best payment under the advised and present terms."""
    market, free = advice.market, advice_text.free_text(advice.free)
    left, right = widgets.cells()
    with left:
        widgets.chart(
            surplus_chart(advice),
            "Each party's surplus against the price",
            f"With {free}, and every party paying its best. In green, all are above 0.",
        )
    with right:
        widgets.chart(
            terms_map(advice),
            "The terms that suit everyone",
            "In green, every party gains. The darker it is, the more the worst-off party gains.",
        )
    name = "suggested" if advice.suits_everyone else "closest"
    terms = f"At a price of {advice_text.price_text(advice, advice.price)}, with {free}."
    with st.card(f"Under the {name} terms", caption=literal(terms), border=True):
        widgets.table(advice_text.play_columns(market, advice.play, advice_text.money_of(advice)))
    present = literal(advice_text.present_verdict(market, on_floor=_on_floor(deal_gains())))
    with st.card("Under the present terms", caption=present, border=True):
        widgets.table(
            advice_text.play_columns(market, market.stated_play, market.settlement.terms.money)
        )
    st.caption(
        "A party's surplus is its gain times its point value, plus its net payoff, less its cost "
        "and its part of the host's fee. Its best payment buys rows for as long as they are worth "
        "their price, within its budget. The suggestion makes the product of the surpluses as "
        "large as it can be (Nash's bargaining solution). It often lies just below a price at "
        "which some party would buy less."
    )
