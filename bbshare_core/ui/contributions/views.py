"""The tabs below the shares. Only the open tab is computed."""

import numpy as np
import streamlit as st

from bbshare_core.assurance.breakdown import ensembles_by_method
from bbshare_core.assurance.quality import quality
from bbshare_core.charts.shares import quality_chart
from bbshare_core.charts.style import heat_colour
from bbshare_core.ui import state
from bbshare_core.ui.contributions.scores import scores
from bbshare_core.ui.contributions.uncertainty import uncertainty
from bbshare_core.ui.contributions.waiting import progress_bar
from bbshare_core.ui.contributions.why import why_this_share
from bbshare_core.ui.html_table import heat_table
from bbshare_core.ui.share_warnings import share_noun
from bbshare_core.ui.widgets import chart, lazy_tabs, lead
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.methods.registry import METHODS


def views(ensemble: Ensemble) -> None:
    """Show the tabs that explore the shares of `ensemble`."""
    panels = {
        "Why this share": why_this_share,
        "Scores": scores,
        "Uncertainty": uncertainty,
        "All methods": _all_methods,
        "How it works": _how_it_works,
    }
    # Under any other method, the first tab would have to play the game of `skill` from scratch.
    first = "Why this share" if ensemble.method.name == "skill" else "Uncertainty"
    st.session_state.setdefault("contributions view", first)
    lazy_tabs("contributions view", panels, ensemble)


def _all_methods(ensemble: Ensemble) -> None:
    parties, measure = ensemble.predictions.parties, state.current_deal().measure
    with progress_bar("Trying every method") as progress:
        results = {
            each.method.name: (each.shares, quality(each, measure))
            for each in ensembles_by_method(ensemble, progress)
        }
    shares = np.array([shares for shares, _ in results.values()]).T
    most_affected = int(np.ptp(shares, axis=1).argmax())
    lead(
        f"The method matters most to {parties[most_affected]}, whose {share_noun()} ranges from "
        f"{shares[most_affected].min():.1%} to {shares[most_affected].max():.1%}."
    )
    qualities = {name: measured for name, (_, measured) in results.items() if measured}
    with st.card("Shares under each method", caption="Each column sums to 100%.", border=True):
        texts = [[f"{share:.1%}" for share in row] for row in shares]
        colours = [map(heat_colour, row) for row in shares / shares.max()]
        heat_table("Party", parties, list(results), texts, colours)
    if qualities:
        caption = "With 95% intervals."
        for name, measured in qualities.items():
            if measured.kind != "measured":
                kind = "only a bound" if measured.is_upper_bound else measured.kind
                caption += f" The figure for '{name}' is {kind}."
        chart(quality_chart(qualities), f"Ensemble {measure.noun}", caption)


def _how_it_works(ensemble: Ensemble) -> None:
    if ensemble.weights is None:
        st.markdown(
            "A group $C$ of parties is worth its skill $v(C)$: one minus the squared error of the "
            "best combination of its predictions, over that of always predicting the base rates. "
            "Only the order in which a party ranks the cases counts, so confidence earns nothing. "
            "A party's share is its Shapley value $\\phi_i$, as a fraction of the total."
        )
        st.latex(
            r"v(C) = 1 - \frac{\text{error of } C}{\text{error of the base rates}} \qquad "
            r"\phi_i = \text{the mean over all orders of } v(C \cup \{i\}) - v(C)"
        )
    else:
        st.markdown(
            "On each case $x$ the method gives every party $i$ a weight, and the weights sum to 1. "
            "The ensemble is the weighted sum of the parties' probabilities. A party's share is "
            "its mean weight over the $T$ cases, which is its Shapley value when a coalition is "
            "worth its members' weights."
        )
        st.latex(r"h(x) = \sum_i \beta_i(x)\, h_i(x) \qquad \phi_i = \frac{1}{T} \sum_x \beta_i(x)")
    st.markdown("\n".join(f"- **{name}.** {method.rule}" for name, method in METHODS.items()))
