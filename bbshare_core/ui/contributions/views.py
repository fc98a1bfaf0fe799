"""The tabs under the shares. Only the open one is computed."""

import numpy as np
import streamlit as st

from bbshare_core.assurance.accuracy_game import second_opinion
from bbshare_core.assurance.breakdown import rival_ensembles
from bbshare_core.assurance.quality import quality
from bbshare_core.assurance.tables import opinion_basis, points
from bbshare_core.charts.parties import party_bars
from bbshare_core.charts.shares import (
    accuracy_chart,
    interval_bars,
    method_shares_chart,
    share_error_chart,
)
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
        rivals = {
            rival.method.name: (rival.shares, quality(rival))
            for rival in rival_ensembles(ensemble, progress)
        }
    shares = np.array([shares for shares, _ in rivals.values()]).T
    swayed = int(np.ptp(shares, axis=1).argmax())
    lead(
        f"The method matters most to {parties[swayed]}, whose share runs from "
        f"{shares[swayed].min():.1%} to {shares[swayed].max():.1%}."
    )
    qualities = {name: measured for name, (_, measured) in rivals.items() if measured}
    left, right = cells() if qualities else (st.container(), None)
    with left:
        figure = method_shares_chart(parties, list(rivals), shares)
        chart(figure, "Shares under each method", "Each column sums to 100%.")
    if right:
        with right:
            chart(
                accuracy_chart(qualities),
                "Ensemble accuracy",
                "With 95% intervals. Optimal's is an upper bound; learned's is cross-validated.",
            )


def _share_against_error(ensemble: Ensemble) -> None:
    scores = party_scores(ensemble.predictions)
    if scores is None:
        _needs_labels("A party's error")
        return
    chart(
        share_error_chart(ensemble.predictions.parties, ensemble.shares, scores.error),
        "Share against error",
        "Error is the mean of 1 − the probability given to the label. A party that errs less "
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
    lead(
        f"Judged by the accuracy that it adds to a plain mean, {parties[best]} is worth most, "
        f"{points(values[best])} points"
        + (f"; {harmful} of the parties make{'s' * (harmful == 1)} it worse." if harmful else ".")
    )
    left, right = cells()
    with left:
        title = f"Shares under '{ensemble.method.name}'"
        chart(party_bars(parties, ensemble.shares), title, "The deal pays by these.")
    with right:
        ends = 100 * (values[:, None] + np.outer(opinion.margins, [-1, 1]))
        chart(
            interval_bars(parties, 100 * values, ends, lambda x: points(x / 100), {}),
            "Points of accuracy added",
            "For comparison only.",
        )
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
