"""The tabs below the shares. Only the open tab is computed."""

import numpy as np
import streamlit as st

from bbshare_core.assurance.accuracy_game import second_opinion
from bbshare_core.assurance.breakdown import ensembles_by_method
from bbshare_core.assurance.quality import quality
from bbshare_core.assurance.tables import opinion_basis, points
from bbshare_core.charts.shares import (
    accuracy_chart,
    interval_bars,
    method_shares_chart,
    share_error_chart,
)
from bbshare_core.errors import counted
from bbshare_core.ui import navigation
from bbshare_core.ui.contributions.uncertainty import uncertainty
from bbshare_core.ui.contributions.waiting import progress_bar
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import cells, chart, lazy_tabs, lead
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.scores import party_scores


def views(ensemble: Ensemble) -> None:
    """Show the tabs that explore the shares of `ensemble`."""
    panels = {
        "Uncertainty": uncertainty,
        "All methods": _all_methods,
        "Share against error": _share_against_error,
        "Second opinion": _second_opinion,
        "How it works": _how_it_works,
    }
    lazy_tabs("contributions view", panels, ensemble)


def _all_methods(ensemble: Ensemble) -> None:
    parties = ensemble.predictions.parties
    with progress_bar("Trying every method") as progress:
        results = {
            each.method.name: (each.shares, quality(each))
            for each in ensembles_by_method(ensemble, progress)
        }
    shares = np.array([shares for shares, _ in results.values()]).T
    most_affected = int(np.ptp(shares, axis=1).argmax())
    lead(
        f"The method matters most to {parties[most_affected]}, whose share ranges from "
        f"{shares[most_affected].min():.1%} to {shares[most_affected].max():.1%}."
    )
    qualities = {name: measured for name, (_, measured) in results.items() if measured}
    left, right = cells() if qualities else (st.container(), None)
    with left:
        figure = method_shares_chart(parties, list(results), shares)
        chart(figure, "Shares under each method", "Each column sums to 100%.")
    if right:
        caption = "With 95% intervals."
        for name, measured in qualities.items():
            if measured.kind != "measured":
                kind = "an upper bound" if measured.is_upper_bound else measured.kind
                caption += f" The figure for '{name}' is {kind}."
        with right:
            chart(accuracy_chart(qualities), "Ensemble accuracy", caption)


def _share_against_error(ensemble: Ensemble) -> None:
    scores = party_scores(ensemble.predictions)
    if scores is None:
        _needs_labels("A party's error")
        return
    chart(
        share_error_chart(ensemble.predictions.parties, ensemble.shares, scores.error),
        "Share against error",
        "Error is the mean of 1 − the probability given to the label. A party with less error "
        "should earn more, unless others know the same classes.",
    )


def _second_opinion(ensemble: Ensemble) -> None:
    predictions = ensemble.predictions
    if not predictions.label_count:
        _needs_labels("A second opinion")
        return
    with progress_bar("Scoring coalitions") as progress:
        opinion = second_opinion(predictions, progress)
    parties, values = predictions.parties, opinion.values
    best, harmful = int(values.argmax()), int((values + opinion.margins < 0).sum())
    sentence = (
        f"Judged by the accuracy that it adds to a plain mean, {parties[best]} is worth most: "
        f"{points(values[best])} points."
    )
    if harmful:
        sentence += f" The mean is made worse by {counted(harmful, 'party', 'parties')}."
    lead(sentence)
    left, right = cells()
    with left:
        title = f"Shares under '{ensemble.method.name}'"
        chart(interval_bars(parties, ensemble.shares), title, "Payments are based on these.")
    with right:
        ends = 100 * (values[:, None] + np.outer(opinion.margins, [-1, 1]))
        bars = interval_bars(parties, 100 * values, ends, lambda x: points(x / 100), {})
        chart(bars, "Points of accuracy added", "For comparison only.")
    st.caption(literal(opinion_basis(opinion)))


def _how_it_works(_: Ensemble) -> None:
    st.markdown(
        "On each case $x$ the method gives every party $i$ a weight, and the weights sum to 1. The "
        "ensemble is the weighted sum of the parties' probabilities. A party's share is its mean "
        "weight over the $T$ cases, which is its Shapley value when a coalition is worth its "
        "members' weights."
    )
    st.latex(r"h(x) = \sum_i \beta_i(x)\, h_i(x) \qquad \phi_i = \frac{1}{T} \sum_x \beta_i(x)")
    st.markdown("\n".join(f"- **{name}.** {method.rule}" for name, method in METHODS.items()))


def _needs_labels(what: str) -> None:
    alert("info", f"{what} is measured on labelled cases, and this deal has none.")
    navigation.link("parties", "Add labels")
