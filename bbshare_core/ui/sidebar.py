"""The sidebar on every page, in which the user picks the deal, the scenario and the measure."""

from contextlib import suppress

import streamlit as st

from bbshare_core.deal.changes import SetMeasure
from bbshare_core.errors import BBShareError
from bbshare_core.storage.allowance import VISITOR_MB, VISITOR_QUEUED_RUNS, is_shared
from bbshare_core.ui import state
from bbshare_core.ui.lesson.progress import current_step
from bbshare_core.ui.widgets import bound
from bbshare_core.valuation.measures import MEASURES, Measure


def deal_switcher() -> None:
    """Draw the lists of deals, scenarios and measures."""
    draft, names = state.current_draft(), _deal_names()
    ids = {name: deal_id for deal_id, name in names.items()}
    with st.sidebar:
        st.selectbox(
            "Deal", ids, **bound("deal", names[draft.id], lambda name: state.switch_to(ids[name]))
        )
        if len(draft.deal.scenarios) > 1:
            st.selectbox(
                "Scenario", draft.deal.scenarios, **bound("scenario", draft.deal.active, _view)
            )
        if draft.deal.chosen.shares:
            applies = "apply" if draft.deal.terms.shares else "are paused"
            st.caption(f"Agreed shares {applies}.")
        if draft.deal.frozen:
            st.caption("This scenario is agreed, and frozen.")
        elif draft.deal.predictions:
            _measure_choice(draft.deal.measure)
        if is_shared():
            link = (
                "The address opens a separate copy of this step for each visitor."
                if current_step()
                else "Whoever has a deal's link can change that deal."
            )
            st.caption(
                f"This browser remembers your deals. {link} Limits: {VISITOR_MB} MB, "
                f"{VISITOR_QUEUED_RUNS} queued runs."
            )


def _measure_choice(current: Measure) -> None:
    names = {measure.title: name for name, measure in MEASURES.items()}
    st.selectbox(
        "Measure",
        names,
        help=f"{current.meaning} The measure changes how scores are reported, never the shares.",
        **bound("measure", current.title, lambda title: state.apply(SetMeasure(names[title]))),
    )


def _view(scenario: str) -> None:
    if chosen := state.current_draft().deal.choices.get(scenario):
        state.view_scenario(chosen.id)


def _deal_names() -> dict[str, str]:
    """Return names by id. Deals of the same name are told apart by the start of their ids."""
    names = {}
    for deal_id in state.reachable_ids():
        with suppress(BBShareError):
            names[deal_id] = state.workspace().revisions(deal_id)[0].name
    names[state.current_draft().id] = state.current_draft().deal.name
    taken = list(names.values())
    return {
        deal_id: name if taken.count(name) == 1 else f"{name} · {deal_id[:4]}"
        for deal_id, name in names.items()
    }
