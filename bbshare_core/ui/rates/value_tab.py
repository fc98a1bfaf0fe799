"""The Value tab: what today's rows have taught the model, and how much each party contributed."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bbshare_core.charts.beliefs import beliefs_chart
from bbshare_core.charts.rates import values_chart
from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.forecast import WORK_LIMIT, valuation_work
from bbshare_core.rates.bayes.study import Study, value_warnings
from bbshare_core.shapley import coalitions
from bbshare_core.ui import widgets
from bbshare_core.ui.notices import alert


def value_tab(study: Study) -> None:
    """Draw the Shapley values, the prior and posteriors, and every coalition's information gain."""
    _check_affordable(study)
    with st.spinner("Valuing every group of parties"):
        valuation = study.valuation
    top = int(valuation.shapley.argmax())
    widgets.lead(
        f"Together the rows have taught the model {valuation.gains[-1]:.2f} nats, and "
        f"{study.parties[top]} earns most of any party: {valuation.shapley[top]:.2f}."
    )
    st.caption(
        "A nat measures learning: halving the uncertainty about one parameter is worth about 0.7. "
        "A party's Shapley value is what its rows add, averaged over every order of joining. These "
        "values depend on which rows happened to be drawn; the plan's shares do not."
    )
    for warning in value_warnings(study):
        alert("warning", warning)
    left, right = widgets.cells()
    with left:
        widgets.chart(
            values_chart(study.parties, valuation.shapley, valuation.own_gains),
            "What each party's rows are worth",
            "A party's rows are worth less if other parties' rows could have taught the same.",
        )
    _beliefs(study, right)
    widgets.lazy_fold("Every group of parties", _groups, study)


def _check_affordable(study: Study) -> None:
    rows, parties = int(study.standing.counts.sum()), len(study.parties)
    if valuation_work(study.model, parties, len(study.parameters), rows) > 3 * WORK_LIMIT:
        raise InputError(
            "value",
            f"fitting {rows:,} rows for each of {2**parties - 1:,} groups of parties would take "
            "too long for a page.",
            "Value the same tables from the command line. The plan does not depend on it.",
        )


def _beliefs(study: Study, place: DeltaGenerator) -> None:
    """Draw the chart of the prior and posteriors in `place`, and its controls at this position."""
    names = study.parameters
    shown = list(range(min(len(names), 2)))
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="right"):
        if len(names) > 2:
            across = st.selectbox("Across", names, width=200)
            up = st.selectbox("Up", [name for name in names if name != across], width=200)
            shown = [names.index(across), names.index(up)]
        zoomed = st.toggle("Zoom in on the posteriors")
    with place:
        widgets.chart(
            beliefs_chart(study, shown, zoomed=zoomed),
            "Before the rows (prior) and after (posteriors)",
            "Each ring holds the true value with 95% probability. A smaller ring is more certain."
            if len(shown) == 2
            else "Each curve shows where the true value may lie. A narrower curve is more certain.",
        )


def _groups(study: Study) -> None:
    members = coalitions(len(study.parties))[1:]
    names = [" + ".join(study.parties[party] for party in row.nonzero()[0]) for row in members]
    gain = "Information gain (nats)"
    st.dataframe(
        {"Group": names, "Parties": members.sum(axis=1), gain: study.valuation.gains[1:]},
        column_config={gain: st.column_config.NumberColumn(format="%.3f")},
        hide_index=True,
        alt="The information gain of every group of parties",
    )
    if study.model == "logistic":
        st.caption("Posteriors of a logistic regression are approximate (Laplace's method).")
