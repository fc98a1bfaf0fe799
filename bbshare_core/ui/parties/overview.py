"""The top of the Parties page: who is in the current deal."""

import streamlit as st

from bbshare_core.deal.deal import Deal
from bbshare_core.storage.samples import SAMPLES
from bbshare_core.ui import navigation
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import headline, lead
from bbshare_core.valuation.scores import party_scores


def summary(deal: Deal) -> None:
    """Show the number of parties, cases, classes and labels, and the best party's accuracy."""
    source, predictions = deal.source, deal.predictions
    count = len(source.parties)
    numbers = {"Parties": f"{count}", "Shared cases": f"{source.cases:,}"}
    if predictions is None:
        lead(f"{count} parties, with shares that were typed in rather than measured.")
        headline(numbers)
        return
    sentence = f"{count} parties each sent their model's predictions on the same cases."
    if scores := party_scores(predictions):
        best = int(scores.accuracy.argmax())
        sentence += (
            f" On its own, the best of them, {source.parties[best]}, is right "
            f"{scores.accuracy[best]:.1%} of the time."
        )
    else:
        sentence += " No case has a true label, so nobody's accuracy is known."
    lead(sentence)
    numbers["Classes"] = f"{len(predictions.classes):,}"
    headline(numbers | {"Labelled cases": f"{predictions.label_count:,}"})


def welcome(deal: Deal) -> None:
    """If the deal is a sample, explain it, since it may be the first thing that a visitor sees."""
    about = {sample.name: sample.about for sample in SAMPLES.values()}.get(deal.name)
    if about:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"{literal(about)} [Bring your own parties](#own).", width="content")
            navigation.link("lesson", "New here? Take the lesson")
