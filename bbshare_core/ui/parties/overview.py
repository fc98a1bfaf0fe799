"""The top of the Parties page: who is in the current deal."""

import streamlit as st

from bbshare_core.deal.deal import Deal
from bbshare_core.storage.samples import SAMPLES
from bbshare_core.ui import navigation
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import headline, lead
from bbshare_core.valuation.measures import ACCURACY
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import coverage_text
from bbshare_core.valuation.scoring import best_alone, scores_alone


def summary(deal: Deal) -> None:
    """Show the number of parties, cases, classes and labels, and the best party's score."""
    source, predictions = deal.source, deal.predictions
    count = len(source.parties)
    numbers = {"Parties": f"{count}", "Shared cases": f"{source.cases:,}"}
    if predictions is None:
        lead(f"{count} parties, with shares that were typed in rather than measured.")
        headline(numbers)
        return
    sentence = f"{count} parties each sent their model's predictions on the same cases."
    if predictions.is_partial:
        sentence = f"{count} parties sent their models' predictions, but not all on every case."
    if (best := best_alone(predictions, deal.measure)) is not None:
        scores = scores_alone(predictions, deal.measure)
        score, tied = scores[best].text, [s.score for s in scores].count(scores[best].score) > 1
        does = f"scores {score} in {deal.measure.noun}"
        if deal.measure is ACCURACY:
            does = f"is right {score} of the time"
        if (part := predictions.coverage[best]) < 1:
            does += f" on the {coverage_text(part)} of the cases that it answered"
        who = "" if tied else f", {source.parties[best]},"
        sentence += f" On its own, the best of them{who} {does}."
    else:
        cause = "No case has a true label"
        if predictions.label_count:
            own = " that a party answered" if predictions.is_partial else ""
            cause = f"All labels{own} are of one class"
        sentence += f" {cause}, so nobody's {deal.measure.noun} is known."
    lead(sentence)
    numbers["Classes"] = f"{len(predictions.classes):,}"
    headline(numbers | {"Labelled cases": f"{predictions.label_count:,}"})
    if predictions.label_count < min(METHODS["skill"].labels_wanted(predictions), source.cases):
        navigation.link("contributions", "Get a sheet of the cases that are most worth labelling")


def welcome(deal: Deal) -> None:
    """If the deal is a sample, explain it, since it may be the first thing that a visitor sees."""
    about = {sample.name: sample.about for sample in SAMPLES.values()}.get(deal.name)
    if about:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"{literal(about)} [Bring your own parties](#own).", width="content")
            navigation.link("lesson", "New here? Take the lesson")
