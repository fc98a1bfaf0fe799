"""The tab with the scores of the parties and the ensemble, and their curves."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bbshare_core.assurance.quality import quality, yardstick
from bbshare_core.charts.curves import calibration_chart, precision_recall_chart, roc_chart
from bbshare_core.charts.shares import share_score_chart
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import cells, chart, table
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.measures import ACCURACY, Measure, scored_classes
from bbshare_core.valuation.predictions import coverage_text
from bbshare_core.valuation.scores import party_scores
from bbshare_core.valuation.scoring import scores_alone


def scores(ensemble: Ensemble) -> None:
    """Show every score in the deal's measure, and for two classes the curves behind them."""
    predictions, measure = ensemble.predictions, state.current_deal().measure
    if not (together := quality(ensemble, measure)):
        needed = "labels of two classes" if predictions.label_count else "labels"
        alert("info", f"Measuring {measure.noun} needs {needed}. Add some above.")
        return
    everyone = [*scores_alone(predictions, measure), together]
    with st.card(measure.title, caption=literal(measure.meaning), border=True):
        columns = {
            "Predictions": [*predictions.parties, f"Ensemble, {together.kind}"],
            measure.title: [score.text for score in everyone],
            "95% interval": [score.interval_text for score in everyone],
        }
        if predictions.is_partial:
            columns["Cases answered"] = [*map(coverage_text, [*predictions.coverage, 1])]
        table(columns)
        st.caption(literal(yardstick(predictions, measure)))
    known = ensemble.scored_labels
    positives = (
        scored_classes(known.labels, 2, known.weights) if len(predictions.classes) == 2 else []
    )
    with _curves(ensemble, positives[0]) if positives else st.container():
        _share_against_score(ensemble, measure)


def _curves(ensemble: Ensemble, positive: int) -> DeltaGenerator:
    """Show three curves for the class at position `positive`, and return the cell beside them."""
    about = (
        f"These curves are for the class '{ensemble.predictions.classes[positive]}', on the "
        "labelled cases. An alarm is a case whose predicted chance is above some threshold."
    )
    if ensemble.predictions.is_partial:
        about += " A curve marked '(its cases)' is on the cases that the party answered."
    if ensemble.method.definition.accuracy_kind == "upper bound":
        about += " The ensemble's curves flatter it, because it saw the labels."
    st.caption(literal(about))
    charts = (
        (roc_chart, "ROC", "Higher is better; dotted is guessing."),
        (precision_recall_chart, "Precision and recall", "Higher is better; dotted is guessing."),
        (calibration_chart, "Calibration", "Nearer the dotted line is better."),
    )
    *places, spare = *cells(), *cells()
    for place, (draw, title, caption) in zip(places, charts, strict=True):
        with place:
            chart(draw(ensemble, positive), title, caption)
    return spare


def _share_against_score(ensemble: Ensemble, measure: Measure) -> None:
    predictions = ensemble.predictions
    caption = "A better party should earn more, unless others know the same things."
    if measure is ACCURACY and (measured := party_scores(predictions)):
        figure = share_score_chart(predictions.parties, ensemble.shares, measured.error, "Error")
        meaning = "Error is the mean of 1 − the probability given to the label."
        chart(figure, "Share against error", f"{meaning} {caption}")
        return
    own = np.array([each.score for each in scores_alone(predictions, measure)])
    figure = share_score_chart(
        predictions.parties, ensemble.shares, own, measure.title, measure.is_percentage
    )
    chart(figure, f"Share against {measure.noun}", caption)
