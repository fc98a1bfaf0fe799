"""The top of the Contributions page: who contributes most, and how good the ensemble is."""

import numpy as np
import streamlit as st

from bbshare_core.assurance.breakdown import shares_by_class
from bbshare_core.assurance.intervals import close_call, share_intervals
from bbshare_core.assurance.quality import against_best_party, quality
from bbshare_core.charts.parties import class_heatmap
from bbshare_core.charts.shares import interval_bars, score_bars
from bbshare_core.deal.settlement import Settlement
from bbshare_core.errors import listing
from bbshare_core.reports.summary import coverage_sentence
from bbshare_core.ui import navigation
from bbshare_core.ui.notices import alert
from bbshare_core.ui.share_warnings import share_noun
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import cells, chart, headline, lead
from bbshare_core.valuation.contributions import Contributions
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.measures import Measure
from bbshare_core.valuation.predictions import coverage_text
from bbshare_core.valuation.scoring import best_alone, scores_alone
from bbshare_core.valuation.votes import is_top


def answer(settlement: Settlement) -> None:
    """Show one sentence on who contributes most or, if shares are agreed, that those apply."""
    contributions = settlement.contributions
    shares, ensemble = contributions.shares, contributions.ensemble
    if ensemble and settlement.is_agreed:
        ends = dict.fromkeys(f"{end(settlement.shares):.1%}" for end in (min, max))
        lead(
            f"Agreed shares of {' to '.join(ends)} decide the rewards and the money. "
            f"'{ensemble.method.name}' still makes the rows, and the charts and tabs below show "
            "the shares that it measures."
        )
        return
    basis = f"Under '{ensemble.method.name}'" if ensemble else "With the shares typed in"
    top = [name for name, leads in zip(contributions.parties, is_top(shares), strict=True) if leads]
    if len(top) == len(shares):
        lead(f"{basis}, every party has the same share: {shares.max():.1%}.")
    else:
        who = f"{top[0]} contributes" if len(top) == 1 else f"{listing(top, most=3)} contribute"
        lead(
            f"{basis}, {who} most, with a share of {shares.max():.1%}; the smallest share is "
            f"{shares.min():.1%}. {(ensemble and close_call(ensemble)) or ''}".strip()
        )


def numbers(ensemble: Ensemble, measure: Measure) -> None:
    """Show cards with the scores, the largest share's interval and the number of labels."""
    predictions, title = ensemble.predictions, f"Ensemble {measure.noun}"
    with st.spinner(f"Measuring the ensemble's {measure.noun}"):
        measured, best = quality(ensemble, measure), best_alone(predictions, measure)
    top = int(ensemble.shares.argmax())
    cards: dict[str, str | tuple[str, str]] = {}
    if measured and best is not None:
        alone = scores_alone(predictions, measure)[best]
        cards[f"{title}, {measured.kind}"] = (measured.text, measure.meaning)
        part = predictions.coverage[best]
        own = f", on {coverage_text(part)} of the cases" if part < 1 else " alone"
        cards[f"Best party{own}"] = (
            alone.text,
            f"The {measure.noun} of {predictions.parties[best]} on the labelled cases; its 95% "
            f"interval is {alone.interval_text}.",
        )
    else:
        cards[title] = ("Unknown", "It needs labels of each class. Add them below.")
    low, high = share_intervals(ensemble).shares[top]
    cards[f"Largest {share_noun()}, 95% interval"] = (
        f"{low:.1%} to {high:.1%}" if high > low + 1e-9 else f"{low:.1%} exactly"
    )
    cards["Labelled cases"] = f"{predictions.label_count:,} of {predictions.cases:,}"
    headline(cards)
    if predictions.is_partial:
        st.caption(literal(coverage_sentence(predictions)))
    if measured:
        if comparison := against_best_party(ensemble, measure):
            lead(comparison)
        st.caption(literal(measured.sentence))


def share_charts(ensemble: Ensemble, measure: Measure) -> None:
    """Show the shares with their intervals, and the shares by class or else the parties' scores."""
    predictions, by_class = ensemble.predictions, shares_by_class(ensemble)
    left, right = cells()
    with left:
        bars = interval_bars(predictions.parties, ensemble.shares, share_intervals(ensemble).shares)
        chart(bars, f"{share_noun().capitalize()}s", "Shapley values, with 95% intervals.")
    with right:
        # Under `skill`, to explain one of two classes is to explain the other.
        if ensemble.weights is None and (len(predictions.classes) == 2 or np.isnan(by_class).all()):
            bars = score_bars(predictions.parties, scores_alone(predictions, measure))
            chart(bars, f"{measure.title} alone", "On the labelled cases, with 95% intervals.")
            return
        caption = "Each column sums to 100%."
        if ensemble.weights is not None and predictions.label_count < predictions.cases:
            caption += " An unlabelled case counts towards the class that the ensemble predicts."
        heatmap = class_heatmap(predictions.parties, predictions.classes, by_class)
        chart(heatmap, f"{share_noun().capitalize()} by class", caption)


def typed_shares_view(contributions: Contributions) -> None:
    """Show typed shares, and explain what the page cannot show without predictions."""
    chart(interval_bars(contributions.parties, contributions.shares), "Shares")
    alert(
        "info",
        "Typed shares have no ensemble, so there is no method to choose and no score or "
        "uncertainty to measure. Those need the parties' predictions.",
    )
    navigation.link("parties", "Edit the shares, or bring predictions")
