"""The answer at the top of the page, and the tabs under it."""

import streamlit as st

from bbshare_core.arrays import Floats
from bbshare_core.errors import BBShareError, listing
from bbshare_core.rates.bayes.plan import Plan
from bbshare_core.rates.bayes.samples import MODELS
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.changes import setup_of
from bbshare_core.rates.presets import find_preset
from bbshare_core.rates.report import percent, plan_sentence, rates_sentence, target_sentence
from bbshare_core.rates.setup import RatesInputs, RatesSetup
from bbshare_core.storage.attachments import DiscardAttachment
from bbshare_core.ui import state, widgets
from bbshare_core.ui.notices import alert, errors_shown
from bbshare_core.ui.rates import inputs
from bbshare_core.ui.rates.data_tab import data_tab
from bbshare_core.ui.rates.plan_tab import plan_tab
from bbshare_core.ui.rates.simulation_tabs import convergence_tab, online_tab
from bbshare_core.ui.rates.value_tab import value_tab
from bbshare_core.ui.text import literal

_DATA = "Data and prior"


def show() -> None:
    """Draw the Data rates page."""
    try:
        setup = setup_of(state.current_deal())
    except BBShareError as error:
        alert("error", str(error))
        widgets.change_button("Discard these inputs and start again", DiscardAttachment(RatesSetup))
        return
    with st.container():
        study, plan = _answer(setup)
    panels = {
        "Plan": lambda: plan_tab(setup, study, plan) if study else _no_data(),
        _DATA: lambda: data_tab(setup.inputs),
        "Value": lambda: value_tab(study) if study else _no_data(),
        "Convergence": lambda: convergence_tab(setup, study) if study else _no_data(),
        "Round by round": lambda: online_tab(setup, study) if study else _no_data(),
    }
    st.session_state.setdefault("rates tab", "Plan" if study else _DATA)
    widgets.lazy_tabs("rates tab", panels)


def _no_data() -> None:
    st.caption(f"This needs usable data. See the tab “{_DATA}”.")


def _answer(setup: RatesSetup) -> tuple[Study | None, Plan | None]:
    """Show the plan's summary or its error, and return as much as could be computed."""
    if setup.inputs.origin == "tables" and not setup.inputs.tables:
        widgets.lead("Upload the parties' tables to learn how many rows each should supply.")
        return None, None
    study = plan = None
    warnings: tuple[str, ...] = ()
    with errors_shown():
        candidate = inputs.study_of(setup.inputs)
        study, warnings = candidate, candidate.warnings  # this raises if the model cannot fit
        plan = inputs.plan_of(setup)
        widgets.lead(
            f"{plan_sentence(plan)} {rates_sentence(plan)} {target_sentence(study)}".strip()
        )
        st.caption(literal(_context(setup.inputs, study)))
        _headline(plan)
    widgets.warnings_box([*warnings, *(plan.warnings if plan else ())])
    if study and study.notes:
        st.caption(literal(" ".join(study.notes)))
    return study, plan


def _context(chosen: RatesInputs, study: Study) -> str:
    purpose = "This page is for parties who pool rows of data to fit one model."
    if chosen.origin == "preset":
        return f"{purpose} {find_preset(chosen.preset).story} Add your own data under “{_DATA}”."
    files = listing((table.name for table in chosen.tables), 3)
    source = "generated rows" if chosen.origin == "generator" else files
    model = f"{MODELS[study.model]}, with the parameters {listing(study.parameters, 4)}"
    return f"{purpose} {model}, from {source}."


def _headline(plan: Plan) -> None:
    def span(shares: Floats) -> str:
        return " to ".join(dict.fromkeys(map(percent, (shares.min(), shares.max()))))

    meaning = (
        "A party's share is its part of what the model is expected to learn from all the rows. "
        "Precise rows, and rows that no other party can match, count for more."
    )
    widgets.headline(
        {
            "Shares today": (span(plan.shares_today), meaning),
            "Extra rows needed": (
                f"{plan.extra.sum():,}",
                f"From all parties together, on top of today's {plan.counts_today.sum():,}.",
            ),
            "Shares after the plan": span(plan.shares_after),
        }
    )
