"""The top of the Contributions page: who contributes most, and how good the ensemble is."""

import streamlit as st

from bbshare_core.assurance.breakdown import shares_by_class
from bbshare_core.assurance.intervals import share_intervals
from bbshare_core.assurance.quality import quality
from bbshare_core.charts.parties import class_heatmap
from bbshare_core.charts.shares import interval_bars
from bbshare_core.errors import listing
from bbshare_core.ui import navigation
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import cells, chart, headline, lead
from bbshare_core.valuation.contributions import Contributions
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.scores import party_scores
from bbshare_core.valuation.votes import is_top


def answer(contributions: Contributions) -> None:
    """Show one sentence on who contributes most."""
    shares, ensemble = contributions.shares, contributions.ensemble
    basis = f"Under '{ensemble.method.name}'" if ensemble else "With the shares typed in"
    top = [name for name, leads in zip(contributions.parties, is_top(shares), strict=True) if leads]
    if len(top) == len(shares):
        lead(f"{basis}, every party has the same share: {shares.max():.1%}.")
    else:
        who = f"{top[0]} contributes" if len(top) == 1 else f"{listing(top, most=3)} contribute"
        lead(
            f"{basis}, {who} most, with a share of {shares.max():.1%}; "
            f"the smallest share is {shares.min():.1%}."
        )


def numbers(ensemble: Ensemble) -> None:
    """Show cards with the accuracy, the largest share's interval and the number of labels."""
    predictions = ensemble.predictions
    with st.spinner("Measuring the ensemble's accuracy"):
        measured, scores = quality(ensemble), party_scores(predictions)
    top = int(ensemble.shares.argmax())
    cards: dict[str, str | tuple[str, str]] = {}
    if measured and scores:
        best = int(scores.accuracy.argmax())
        cards[f"Ensemble accuracy, {measured.kind}"] = measured.text
        cards["Best party alone"] = (
            f"{scores.accuracy[best]:.1%}",
            f"The accuracy of {predictions.parties[best]} on the labelled cases.",
        )
    else:
        cards["Ensemble accuracy"] = ("Needs labels", "Add some on the Parties page.")
    low, high = share_intervals(ensemble).shares[top]
    cards["Largest share, 95% interval"] = (
        f"{low:.1%} to {high:.1%}" if high > low + 1e-9 else f"{low:.1%} exactly"
    )
    cards["Labelled cases"] = f"{predictions.label_count:,} of {predictions.cases:,}"
    headline(cards)
    if measured:
        st.caption(literal(measured.sentence))


def share_charts(ensemble: Ensemble) -> None:
    """Show the shares with their intervals, and the shares by class."""
    predictions = ensemble.predictions
    left, right = cells()
    with left:
        bars = interval_bars(predictions.parties, ensemble.shares, share_intervals(ensemble).shares)
        chart(bars, "Shares", "Shapley values, with 95% intervals.")
    with right:
        caption = "Each column sums to 100%."
        if predictions.label_count < predictions.cases:
            caption += " An unlabelled case counts towards the class that the ensemble predicts."
        heatmap = class_heatmap(predictions.parties, predictions.classes, shares_by_class(ensemble))
        chart(heatmap, "Share by class", caption)


def typed_shares_view(contributions: Contributions) -> None:
    """Show typed shares, and explain what the page cannot show without predictions."""
    chart(interval_bars(contributions.parties, contributions.shares), "Shares")
    alert(
        "info",
        "Typed shares have no ensemble, so there is no method to choose and no accuracy or "
        "uncertainty to measure. Those need the parties' predictions.",
    )
    navigation.link("parties", "Edit the shares, or bring predictions")
