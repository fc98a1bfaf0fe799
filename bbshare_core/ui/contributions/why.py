"""The tab that answers "why is this my share, and why not leave?"."""

import numpy as np
import streamlit as st

from bbshare_core.assurance import standing_text
from bbshare_core.assurance.accuracy_game import second_opinion
from bbshare_core.assurance.standing import Standing, standing
from bbshare_core.charts.shares import company_chart, pairs_chart
from bbshare_core.ui import navigation, state
from bbshare_core.ui.contributions.waiting import progress_bar
from bbshare_core.ui.notices import alert
from bbshare_core.ui.share_warnings import share_noun
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import cells, chart, lead, pick_party, table
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.methods.registry import METHODS


def why_this_share(ensemble: Ensemble) -> None:
    """Show what each party explains alone and in company, and its share under other rules."""
    predictions = ensemble.predictions
    with st.spinner("Measuring each group's skill"):
        found = standing(predictions)
    if found:
        _one_party(ensemble, found)
        with st.card("Who needs whom", border=True):
            lead(standing_text.group_sentence(found))
            table(standing_text.standing_columns(found), left=2)
    elif lacking := METHODS["skill"].lacks(predictions):
        alert("info", f"Measuring what each party adds to the others needs {lacking}.")
        if "label" not in lacking:
            navigation.link("parties", "Change the parties")
    else:
        alert("info", "Every party gives all cases the same answer, so none adds anything.")
    if predictions.label_count:
        with progress_bar("Scoring groups") as progress:
            opinion = second_opinion(predictions, progress)
        shares = "agreed shares" if state.current_deal().terms.shares else "shares"
        about = f"For comparison only: payments follow the {shares} at the top of this page."
        with st.card("Shares under other rules", caption=about, border=True):
            table(standing_text.rule_columns(ensemble, found, opinion))
            st.caption(literal(standing_text.rules_basis(found, opinion)))


def _one_party(ensemble: Ensemble, found: Standing) -> None:
    party = pick_party("Party", "why party", found.parties, ensemble.shares.argmax())
    noun = share_noun()
    answers = {
        f"Why this {noun}?": standing_text.share_reason(found, ensemble, party, noun),
        "Why not leave?": standing_text.leaving_reason(found, state.current_settlement(), party),
    }
    for question, answer in answers.items():
        st.markdown(f"**{question}** {literal(answer)}", anchors=False)
    basis = standing_text.SKILL_MEANING
    if ensemble.predictions.label_count < ensemble.predictions.cases:
        basis += " Missing labels are estimated."
    st.caption(basis)
    left, right = cells()
    with left:
        chart(company_chart(found, party), "Its skill alone and in company")
    with right:
        if np.isnan(found.novelty).all():
            alert("info", "Comparing pairs needs two parties that show some skill.")
            return
        chart(
            pairs_chart(found.parties, found.novelty),
            "Which pairs overlap, and which complement each other",
            "How much of the weaker party's skill is new to the stronger: 0% is all overlap.",
        )
